/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The functions that the wrappers stand in for. */
#ifndef RDMA_TRACE_REAL_H
#define RDMA_TRACE_REAL_H

#include <stdbool.h>

#include <infiniband/verbs.h>

#include <trace_config.h>

#include <libibverbs/trace_abi2.h>
#include <trace-subpkg/newer_constants.h>

/* abi1.c: what a shim of ABI 1 does not offer, for each release that had one. */
extern const struct rdma_trace_verbs2 abi1_verbs_56, abi1_verbs_65;

#endif
