/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_THREADS_H
#define RDMA_TRACE_THREADS_H

/* Call it once, on the thread that is loading LTTng. */
void threads_prepare(void);
/* If the caller is one of LTTng's threads, it stops keeping the process alive. */
void threads_discount_caller(void);

#endif
