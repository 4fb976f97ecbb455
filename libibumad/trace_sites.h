/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the wrappers of libibumad share. */
#ifndef UMAD_TRACE_SITES_H
#define UMAD_TRACE_SITES_H

#include <unistd.h>

#include <libibverbs/trace_call.h>

#define UMAD_TRACED RDMA_TRACE_UNTRACED
#include "trace_hooks.h"

#define RDMA_CATALOGUE "libibumad/events.h"
#include <libibverbs/trace_expand.h>

#endif
