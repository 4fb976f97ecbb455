/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_WQ_H
#define RDMA_TRACE_WQ_H

#include "wrap.h"

struct wq {
	struct object object;
	struct rdma_core_verbs_create_wq e;
	int (*real_post)(struct ibv_wq *wq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
};

static inline struct wq *wq_of(const struct ibv_wq *wq)
{
	return object_find(wq, OBJECT_WQ);
}

/* receive.c */
void wrap_wq_post(struct wq *wq, struct ibv_wq *ibwq);

#endif
