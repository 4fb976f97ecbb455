// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Verbs objects whose rings a provider hands to the program. */
#include "queues.h"
#include "verbs/hooks.h"

/* The first members of mlx5dv.h's and efadv.h's structures, which not every system has. */
struct dv_qp {
	uint32_t *doorbells;
	void *entries;
	uint32_t count, stride;
};

struct dv_cq {
	void *entries;
	uint32_t *doorbell;
	uint32_t count, stride;
	void *uar;
	uint32_t number;
};

struct dv_srq {
	void *entries, *doorbell;
	uint32_t stride, head, tail;
	uint64_t mask;
	/* Only with the mask's first bit. */
	uint32_t number;
};

/* struct mlx5dv_obj is an array of these, in the order of its bits. */
struct dv_pair {
	const void *object, *out;
};

enum {
	DV_QP,
	DV_CQ,
	DV_SRQ,
	DV_PD = 6
};

struct efa_cq_attr {
	uint64_t mask;
	void *entries;
	uint32_t stride, count;
};

static void expose_qp(const struct ibv_qp *qp, const struct dv_qp *dv)
{
	direct_add(object_find(qp, OBJECT_QP),
		   &(struct direct_ring){ dv->count ? (uintptr_t)dv->entries : 0,
					  (uintptr_t)dv->doorbells + sizeof(*dv->doorbells),
					  dv->count, dv->stride, qp->qp_num,
					  .qp_type = qp->qp_type },
		   NULL);
}

static void expose_cq(const struct ibv_cq *cq, const struct dv_cq *dv)
{
	direct_add(object_find(cq, OBJECT_CQ),
		   &(struct direct_ring){ (uintptr_t)dv->entries, (uintptr_t)dv->doorbell,
					  dv->count, dv->stride, .number = dv->number },
		   NULL);
}

static void expose_srq(const struct ibv_srq *srq, const struct dv_srq *dv)
{
	direct_add(object_find(srq, OBJECT_SRQ),
		   &(struct direct_ring){ .number = dv->mask & 1 ? dv->number : 0 }, NULL);
}

void hook_exposed_mlx5(int64_t begun, const void *objects, uint64_t kinds, int result)
{
	RELEASE_SIGNALS_LATER;
	const struct dv_pair *pairs = objects;
	const struct object *pd;
	KEEP_ERRNO;

	if (result)
		return;
	if (kinds & 1 << DV_QP)
		expose_qp(pairs[DV_QP].object, pairs[DV_QP].out);
	if (kinds & 1 << DV_CQ)
		expose_cq(pairs[DV_CQ].object, pairs[DV_CQ].out);
	if (kinds & 1 << DV_SRQ)
		expose_srq(pairs[DV_SRQ].object, pairs[DV_SRQ].out);
	pd = kinds & 1 << DV_PD ? object_find(pairs[DV_PD].object, OBJECT_PD) : NULL;
	if (pd)
		number_set(pd->device, OBJECT_PD, *(const uint32_t *)pairs[DV_PD].out,
			   pairs[DV_PD].object);
}

void hook_exposed_efa_cq(int64_t begun, struct ibv_cq *cq, const void *attr, int result)
{
	RELEASE_SIGNALS_LATER;
	const struct efa_cq_attr *dv = attr;
	KEEP_ERRNO;

	if (!result)
		direct_add(object_find(cq, OBJECT_CQ),
			   &(struct direct_ring){ (uintptr_t)dv->entries, 0, dv->count, dv->stride,
						  cq->handle, .layout = DIRECT_EFA },
			   NULL);
}
