/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_WQ_H
#define RDMA_TRACE_WQ_H

#include "wrap.h"

struct wq {
	struct object object;
	struct rdma_core_verbs_create_wq e;
};

extern const struct object_type wq_type;

/* post.c */
void wrap_wq_post(struct ibv_wq *wq);

#endif
