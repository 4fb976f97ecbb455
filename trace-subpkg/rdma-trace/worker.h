/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A reader's memory grows with the trace, so it works in a child process. If an
 * allocation fails there, or the kernel kills it, the parent can still remove the
 * half-written output and say what happened.
 */
#ifndef RDMA_TRACE_WORKER_H
#define RDMA_TRACE_WORKER_H

/*
 * Returns only in the child: the parent waits, and ends as the child did. Where
 * there can be no child, it returns in the caller. Call it before there are threads.
 */
void worker_start(void);
/* Names a new file or folder that must go if the worker does not end in order. */
void worker_remove_on_failure(const char *path);
/* Ends a worker. In any other process it returns, and the caller sees the failure. */
void worker_out_of_memory(void);

#endif
