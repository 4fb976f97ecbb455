/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Seccomp filters: reading those of a thread, and working out what one does with a call. */
#ifndef RDMA_TRACE_TARGET_FILTER_H
#define RDMA_TRACE_TARGET_FILTER_H

#include <linux/filter.h>

#include <glib.h>

#include <trace-subpkg/abi/attachment_calls.h>

#include "target.h"

/* Whether the call is made, or fails with an errno, whatever its unknown arguments are. */
bool filter_spares(const struct sock_filter *program, size_t length, uint32_t arch,
		   const struct attachment_call *call);
/* The same for all that filters_read() gave. */
bool filters_spare(const GPtrArray *filters, uint32_t arch, const struct attachment_call *call);

/*
 * The thread's filters, as GBytes, and the AUDIT_ARCH_* of its calls. NULL if they cannot be
 * read. The thread is stopped for some microseconds, and cannot tell.
 */
GPtrArray *filters_read(const struct target *target, pid_t thread, uint32_t *arch);

#endif
