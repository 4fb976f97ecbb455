/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Helpers for the events that RDMA_CALL() declares. */
#ifndef RDMA_TRACE_CALL_H
#define RDMA_TRACE_CALL_H

#include <errno.h>
#include <fcntl.h>

#include "trace_shim.h"

#define rdma_trace_call_wanted(provider, call) \
	(rdma_trace_wanted(provider, call) || rdma_trace_wanted(provider, call##_failed))

/* Fires CALL if why is 0, and otherwise CALL_failed with why as its errno. */
#define rdma_trace_call_done(provider, call, record, begun, why)    \
	do {                                                        \
		int why_ = (why);                                   \
                                                                    \
		(record)->duration_ns = rdma_trace_now() - (begun); \
		if (why_) {                                         \
			(record)->error = why_;                     \
			provider##_##call##_failed_fire(record);    \
		} else {                                            \
			provider##_##call##_fire(record);           \
		}                                                   \
	} while (0)

/* Why a call that reports through errno failed, or 0 if it did not. */
static inline int rdma_trace_errno_if(bool failed)
{
	if (!failed)
		return 0;
	return errno ?: -1;
}

/* An entry event on a descriptor that cannot block would be an empty poll. */
static inline bool rdma_trace_fd_blocks(int fd)
{
	int saved_errno = errno;
	int flags = fcntl(fd, F_GETFL);

	errno = saved_errno;
	return flags >= 0 && !(flags & O_NONBLOCK);
}

#endif
