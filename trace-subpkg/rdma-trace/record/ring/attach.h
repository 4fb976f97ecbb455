/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* --pid on the ring: has running processes join it, and leave it again. */
#ifndef RDMA_TRACE_RECORD_RING_ATTACH_H
#define RDMA_TRACE_RECORD_RING_ATTACH_H

#include <trace-subpkg/abi/attachment.h>

#include "record/settings.h"
#include "catalogue/payload.h"
#include "system/fault.h"

/*
 * Makes them tracees. take gets the live objects of each as they are now, since a process
 * that hangs never says: all but `pool` and `time` are set, and `writer` is its stand-in.
 */
bool ring_attach(const struct settings *settings, void (*take)(struct drained *event),
		 struct fault *fault);
/* Notes what went wrong with them. They are let go when the recorder ends, too. */
void ring_detach(void);

/* The most address space that the ring may take, in the processes that are known beforehand. */
uint64_t ring_room(const struct settings *settings);
/* What a process must be sent with the ring. */
struct ring_grant ring_grant_for(pid_t pid);

/* The writer that holds the objects of an attached process until it writes them itself. */
static inline uint32_t stand_in_writer(pid_t pid)
{
	return UINT32_MAX - pid;
}

static inline pid_t stand_in_pid(uint32_t writer)
{
	return (pid_t)(UINT32_MAX - writer);
}

#endif
