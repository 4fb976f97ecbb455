/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The library's one lock. It guards the live objects, and is never taken on the data path. */
#ifndef RDMA_TRACE_LOCK_H
#define RDMA_TRACE_LOCK_H

#include <stdbool.h>

/* All of these keep errno, and none is a point of cancellation. */
void objects_lock(void);
void objects_unlock(void);
/* Exact even in a signal handler that interrupted one of the two above. */
bool objects_locked_here(void);

/* For a thread that a forking one may be waiting for. Returns false if it gave up. */
bool objects_lock_unless_forking(void);
/* For a process that is dying, in which the holder may never run again. */
bool objects_lock_briefly(void);
/* A fork takes the lock, unless it is made by a signal handler that interrupted the holder. */
void objects_before_fork(void);
void objects_after_fork(void);

#endif
