/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The parts of verbs.h that came after rdma-core 44. The library may be built with
 * headers that lack them and run with a libibverbs that has them, or the other way.
 */
#ifndef RDMA_TRACE_VERBS_NEWER_H
#define RDMA_TRACE_VERBS_NEWER_H

#include <assert.h>

#include <infiniband/verbs.h>

#include <trace_config.h>

union port_attr {
	struct ibv_port_attr attr;
	struct {
		char older[offsetof(struct ibv_port_attr, port_cap_flags2) + sizeof(uint16_t)];
		uint32_t active_speed_ex;
	} newer;
};

/* These follow wr_abort, but only a QP that was made for them is sure to have room. */
struct later_wr_calls {
	void (*wr_atomic_write)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr,
				const void *value);
	void (*wr_flush)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, size_t length,
			 uint8_t type, uint8_t level);
};

static inline struct later_wr_calls *later_wr_calls(const struct ibv_qp_ex *qp)
{
	return (void *)((char *)qp + offsetof(struct ibv_qp_ex, wr_abort) + sizeof(qp->wr_abort));
}

/* The start of struct ibv_mr_init_attr. */
struct mr_attr {
	size_t length;
	int access;
	uint64_t comp_mask, iova;
	void *addr;
	int fd;
	uint64_t fd_offset;
};

#define MR_ATTR_IOVA (1 << 0)
#define MR_ATTR_FD (1 << 2)

#if RDMA_TRACE_UPSTREAM_MAJOR >= 59 && !TRACE_STANDALONE
static_assert(offsetof(union port_attr, newer.active_speed_ex) ==
			      offsetof(struct ibv_port_attr, active_speed_ex) &&
		      offsetof(struct ibv_qp_ex, wr_flush) ==
			      offsetof(struct ibv_qp_ex, wr_abort) + 2 * sizeof(void *) &&
		      offsetof(struct mr_attr, fd_offset) ==
			      offsetof(struct ibv_mr_init_attr, fd_offset) &&
		      MR_ATTR_IOVA == IBV_REG_MR_MASK_IOVA && MR_ATTR_FD == IBV_REG_MR_MASK_FD,
	      "these differ from verbs.h");
#endif

#endif
