/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * liblttng-ctl, loaded on demand. Fedora ships it only with the daemon, so linking
 * to it would make lttng-tools a dependency. Include this instead of <lttng/lttng.h>.
 */
#ifndef RDMA_TRACE_LTTNG_CTL_H
#define RDMA_TRACE_LTTNG_CTL_H

#include <lttng/lttng.h>

#include "system/fault.h"

#define FIX_LTTNG_TOOLS "Install the lttng-tools package, version 2.13 or later."

/* Must succeed before CTL() is used. */
bool lttng_ctl_load(struct fault *fault);
void *lttng_ctl_find(const char *name);

/* Goes around each of the library's names. A name that is used without it fails to link. */
#define CTL(name) (*(typeof(name) *)lttng_ctl_find(#name))

#endif
