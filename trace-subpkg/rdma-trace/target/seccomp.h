/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether a process's seccomp filters let it survive the calls of a lease. It can block. */
#ifndef RDMA_TRACE_TARGET_SECCOMP_H
#define RDMA_TRACE_TARGET_SECCOMP_H

#include <trace-subpkg/abi/attachment.h>

#include "system/fault.h"
#include "target.h"

struct seccomp_check {
	const struct target *target;
	enum lease_kind kind;
	/* The most filters that a thread had when all were last found safe. */
	int most_filters;
};

/* If not, or if that cannot be known, the fault's cause completes "process N ...". */
bool seccomp_allows(struct seccomp_check *check, struct fault *fault);
/* The same, but quick unless a thread has added a filter since. */
bool seccomp_still_allows(struct seccomp_check *check, struct fault *fault);

#endif
