/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* For a standalone build, the constants that came after rdma-core 44. Their values are ABI. */
#ifndef RDMA_TRACE_NEWER_CONSTANTS_H
#define RDMA_TRACE_NEWER_CONSTANTS_H

#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

#include <trace_config.h>

#if TRACE_STANDALONE
#define IBV_EVENT_DEVICE_SPEED_CHANGE 20
#define IBV_QP_EX_WITH_FLUSH 2048
#define IBV_WC_FLUSH 8
#define IBV_WR_FLUSH 14
#define RDMA_CM_EVENT_ADDRINFO_RESOLVED 16
#define RDMA_CM_EVENT_ADDRINFO_ERROR 17
#define RDMA_CM_EVENT_USER 18
#define RDMA_CM_EVENT_INTERNAL 19
#endif

#endif
