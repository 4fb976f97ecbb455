/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_WRITING_H
#define RDMA_TRACE_WRITING_H

/* Nonzero while this thread is inside LTTng, for a signal handler that interrupts it there. */
extern __thread volatile unsigned int writing
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

#endif
