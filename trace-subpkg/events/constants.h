/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The headers whose constants the catalogues' enumerations name. */
#ifndef RDMA_TRACE_CONSTANTS_H
#define RDMA_TRACE_CONSTANTS_H

#include <infiniband/mad.h>
#include <infiniband/umad_cm.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sm.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

#include <trace-subpkg/newer_constants.h>

#endif
