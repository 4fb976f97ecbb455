/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* When a path's dlid names its peer. */
#ifndef RDMA_TRACE_ABI_LID_H
#define RDMA_TRACE_ABI_LID_H

#include <stdint.h>

#include <infiniband/verbs.h>

#define FIRST_MULTICAST_LID 0xc000

/*
 * Returns -1 if it does not. RoCE has no LIDs, so programs leave anything there: UCX puts its
 * UDP source port, from 0xc000 on. gid_type is that of the source GID, or -1 if it is not known.
 */
static inline int32_t peer_lid(int64_t dlid, int64_t gid_type)
{
	if (gid_type == IBV_GID_TYPE_ROCE_V1 || gid_type == IBV_GID_TYPE_ROCE_V2)
		return -1;
	return dlid > 0 && dlid < FIRST_MULTICAST_LID ? (int32_t)dlid : -1;
}

#endif
