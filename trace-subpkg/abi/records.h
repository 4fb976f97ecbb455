/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The events of rdma_core_verbs, as records in a process's memory. */
#ifndef RDMA_TRACE_ABI_RECORDS_H
#define RDMA_TRACE_ABI_RECORDS_H

#include <libibverbs/trace_call.h>

#define RDMA_CATALOGUE "trace-subpkg/events/verbs.h"
#include <libibverbs/trace_expand.h>

#endif
