/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Recordings whose recorder was killed. Each recorder holds a lock on a file
 * named after its session, which works across namespaces, unlike a pid. All
 * calls need the daemon's lock, and folder is the daemon's.
 */
#ifndef RDMA_TRACE_RECORD_LTTNG_STALE_H
#define RDMA_TRACE_RECORD_LTTNG_STALE_H

void stale_claim(const char *folder, const char *session);
void stale_disclaim(void);
/* Finishes their traces, and removes their sessions and triggers. */
void stale_sweep(const char *folder);

#endif
