/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every stream has a file open, all at once, and there may be more of them than
 * `ulimit -n`. That limit is per table of descriptors. So the streams beyond it
 * are read by threads with tables of their own, one at a time while the caller waits.
 */
#ifndef RDMA_TRACE_CTF_READ_FILE_THREADS_H
#define RDMA_TRACE_CTF_READ_FILE_THREADS_H

#include <glib.h>

struct file_thread;

/* Raises the limit as far as it goes. Returns how many streams one table has room for. */
guint files_per_thread(void);
/* It starts with a copy of the caller's table. NULL if the system refuses. */
struct file_thread *file_thread_new(void);
/* With NULL for the thread, the caller does the work itself. */
void file_thread_run(struct file_thread *thread, void (*work)(void *data), void *data);
void file_thread_free(struct file_thread *thread);

#endif
