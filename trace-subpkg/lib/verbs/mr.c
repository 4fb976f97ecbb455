// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Memory regions. */
#include "hooks.h"
#include "mapping.h"
#include "memlock.h"
#include "mr.h"
#include "newer.h"

static void dump_mr(const struct object *object)
{
	rdma_core_verbs_live_mr_fire(&((const struct mr *)object)->e);
}

static const struct object_type mr_type = { OBJECT_MR, sizeof(struct mr), dump_mr, NULL };

void mr_keep(struct device *device, const void *key, const struct rdma_core_verbs_reg_mr *e)
{
	KEEP(mr, device, key, e->mr, *e);
}

struct rdma_core_verbs_reg_mr mr_event(const char *verb, int64_t pd)
{
	return (struct rdma_core_verbs_reg_mr){
		.verb = verb,
		.pd = pd,
		.addr = RDMA_ABSENT,
		.length = RDMA_ABSENT,
		.iova = RDMA_ABSENT,
		.access = RDMA_ABSENT,
		.fd = RDMA_ABSENT,
	};
}

static struct ibv_mr *registered(int64_t begun, const struct ibv_pd *pd, bool dmabuf,
				 struct rdma_core_verbs_reg_mr *e, struct ibv_mr *mr)
{
	struct device *device = device_of(pd->context);
	int why = rdma_trace_errno_if(!mr);
	KEEP_ERRNO;

	if (!device)
		return mr;
	e->dev = device->name;
	if (mr) {
		e->mr = object_next_id();
		e->lkey = mr->lkey;
		e->rkey = mr->rkey;
	} else if (dmabuf ? WANTED(reg_dmabuf_mr_failed) : WANTED(reg_mr_failed)) {
		DESCRIBE_MEMLOCK(e);
		describe_mapping(e, why);
	} else {
		return mr;
	}

	if (dmabuf)
		DONE(reg_dmabuf_mr, e, begun, why);
	else
		DONE(reg_mr, e, begun, why);
	if (mr)
		mr_keep(device, mr, e);
	return mr;
}

static void set_range(struct rdma_core_verbs_reg_mr *e, uint64_t addr, size_t length, uint64_t iova,
		      unsigned int access)
{
	e->addr = addr;
	e->length = length;
	e->iova = iova;
	e->access = access;
}

void hook_registered_mr(int64_t begun, struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			unsigned int access, struct ibv_mr *mr)
{
	RELEASE_SIGNALS_LATER;
	struct rdma_core_verbs_reg_mr e = mr_event("ibv_reg_mr", object_id(pd));

	set_range(&e, (uintptr_t)addr, length, iova, access);
	registered(begun, pd, false, &e, mr);
}

void hook_registered_dmabuf_mr(int64_t begun, const char *verb, struct ibv_pd *pd, uint64_t offset,
			       size_t length, uint64_t iova, int fd, int access, struct ibv_mr *mr)
{
	RELEASE_SIGNALS_LATER;
	struct rdma_core_verbs_reg_mr e = mr_event(verb, object_id(pd));

	set_range(&e, offset, length, iova, access);
	e.fd = fd;
	registered(begun, pd, true, &e, mr);
}

static struct ibv_mr *reg_dm_mr(struct ibv_pd *pd, struct ibv_dm *dm, uint64_t offset,
				size_t length, unsigned int access)
{
	HOLD_SIGNALS;
	struct rdma_core_verbs_reg_mr e = mr_event("ibv_reg_dm_mr", object_id(pd));
	int64_t begun = rdma_trace_now();

	set_range(&e, offset, length, 0, access);
	return registered(begun, pd, false, &e,
			  device_of(pd->context)->tables.reg_dm_mr(pd, dm, offset, length, access));
}

static struct ibv_mr *alloc_null_mr(struct ibv_pd *pd)
{
	HOLD_SIGNALS;
	struct rdma_core_verbs_reg_mr e = mr_event("ibv_alloc_null_mr", object_id(pd));
	int64_t begun = rdma_trace_now();

	return registered(begun, pd, false, &e, device_of(pd->context)->tables.alloc_null_mr(pd));
}

static struct ibv_mr *import_mr(struct ibv_pd *pd, uint32_t handle)
{
	HOLD_SIGNALS;
	struct rdma_core_verbs_reg_mr e = mr_event("ibv_import_mr", object_id(pd));
	int64_t begun = rdma_trace_now();
	struct ibv_mr *mr = device_of(pd->context)->real.import_mr(pd, handle);

	if (mr)
		e.length = mr->length;
	return registered(begun, pd, false, &e, mr);
}

static struct ibv_mr *reg_mr_ex(struct ibv_pd *pd, struct ibv_mr_init_attr *given)
{
	HOLD_SIGNALS;
	const struct mr_attr *attr = (const void *)given;
	struct rdma_core_verbs_reg_mr e = mr_event("ibv_reg_mr_ex", object_id(pd));
	bool dmabuf = attr->comp_mask & MR_ATTR_FD;
	uint64_t addr = dmabuf ? attr->fd_offset : (uintptr_t)attr->addr;
	int64_t begun = rdma_trace_now();

	set_range(&e, addr, attr->length, attr->comp_mask & MR_ATTR_IOVA ? attr->iova : addr,
		  attr->access);
	e.fd = OR_ABSENT(dmabuf, attr->fd);
	return registered(begun, pd, dmabuf, &e, device_of(pd->context)->real.reg_mr_ex(pd, given));
}

static void apply_change(struct mr *mr, const struct rdma_core_verbs_rereg_mr *e)
{
	object_begin_change(&mr->object);
	if (e->flags & IBV_REREG_MR_CHANGE_PD)
		mr->e.pd = e->pd;
	if (e->flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
		mr->e.addr = mr->e.iova = e->addr;
		mr->e.length = e->length;
	}
	if (e->flags & IBV_REREG_MR_CHANGE_ACCESS)
		mr->e.access = e->access;
	mr->e.lkey = e->lkey;
	mr->e.rkey = e->rkey;
	object_end_change(&mr->object);
}

void hook_reregistered_mr(int64_t begun, struct ibv_mr *ibmr, int flags, struct ibv_pd *pd,
			  void *addr, size_t length, int access, int result)
{
	RELEASE_SIGNALS_LATER;
	struct device *device = device_of(ibmr->context);
	struct mr *mr = object_find(ibmr, OBJECT_MR);
	bool moved = flags & IBV_REREG_MR_CHANGE_TRANSLATION;
	struct rdma_core_verbs_rereg_mr e = {
		.mr = object_id(ibmr),
		.flags = flags,
		.pd = flags & IBV_REREG_MR_CHANGE_PD ? object_id(pd) : RDMA_ABSENT,
		.addr = OR_ABSENT(moved, (uintptr_t)addr),
		.length = OR_ABSENT(moved, length),
		.access = OR_ABSENT(flags & IBV_REREG_MR_CHANGE_ACCESS, access),
		.lkey = ibmr->lkey,
		.rkey = ibmr->rkey,
	};

	if (!device)
		return;
	e.dev = device->name;
	/* With this one error, the region has changed even though the call failed. */
	if (mr && (!result || result == IBV_REREG_MR_ERR_DO_FORK_OLD))
		apply_change(mr, &e);
	if (result)
		e.result = result;
	DONE(rereg_mr, &e, begun, rdma_trace_errno_if(result));
}

#define DEREG_FIELDS(device, region)                                            \
	.dev = (device)->name, .mr = object_id(region), .lkey = (region)->lkey, \
	.rkey = (region)->rkey

static int dereg_mr(struct ibv_mr *mr)
{
	HOLD_SIGNALS;
	struct device *device = device_of(mr->context);

	return DESTROY(dereg_mr, mr, OBJECT_MR, device->real.dereg_mr(mr),
		       DEREG_FIELDS(device, mr));
}

static void unimport_mr(struct ibv_mr *mr)
{
	HOLD_SIGNALS;
	struct device *device = device_of(mr->context);

	DESTROY(dereg_mr, mr, OBJECT_MR, (device->real.unimport_mr(mr), 0),
		DEREG_FIELDS(device, mr));
}

void wrap_mr(struct verbs_context *context, struct rdma_trace_control *ours)
{
	context->reg_dm_mr = reg_dm_mr;
	context->alloc_null_mr = alloc_null_mr;
	ours->import_mr = import_mr;
	ours->reg_mr_ex = reg_mr_ex;
	ours->dereg_mr = dereg_mr;
	ours->unimport_mr = unimport_mr;
}
