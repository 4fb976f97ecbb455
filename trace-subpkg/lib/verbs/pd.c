// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Protection domains and XRC domains. */
#include "wrap.h"

PLAIN_OBJECT(pd, alloc_pd, live_pd, OBJECT_PD);
PLAIN_OBJECT(xrcd, open_xrcd, live_xrcd, OBJECT_XRCD);

static struct ibv_pd *created_pd(struct device *device, int64_t begun, const char *verb,
				 const struct ibv_pd *base, struct ibv_pd *pd)
{
	struct rdma_core_verbs_alloc_pd e = { IN_CONTEXT(device), .verb = verb,
					      .base_pd = object_id(base) };
	KEEP_ERRNO;

	if (pd)
		e.pd = object_next_id();
	DONE(alloc_pd, &e, begun, rdma_trace_errno_if(!pd));
	if (pd)
		KEEP(pd, device, pd, e.pd, e);
	return pd;
}

static struct ibv_pd *alloc_pd(struct ibv_context *context)
{
	HOLD_SIGNALS;
	struct device *device = device_of(context);
	int64_t begun = rdma_trace_now();

	return created_pd(device, begun, "ibv_alloc_pd", NULL, device->real.alloc_pd(context));
}

static struct ibv_pd *import_pd(struct ibv_context *context, uint32_t handle)
{
	HOLD_SIGNALS;
	struct device *device = device_of(context);
	int64_t begun = rdma_trace_now();

	return created_pd(device, begun, "ibv_import_pd", NULL,
			  device->real.import_pd(context, handle));
}

static struct ibv_pd *alloc_parent_domain(struct ibv_context *context,
					  struct ibv_parent_domain_init_attr *attr)
{
	HOLD_SIGNALS;
	struct device *device = device_of(context);
	int64_t begun = rdma_trace_now();

	return created_pd(device, begun, "ibv_alloc_parent_domain", attr->pd,
			  device->tables.alloc_parent_domain(context, attr));
}

static int dealloc_pd(struct ibv_pd *pd)
{
	HOLD_SIGNALS;
	struct device *device = device_of(pd->context);

	return DESTROY(dealloc_pd, pd, OBJECT_PD, device->real.dealloc_pd(pd), .dev = device->name,
		       .pd = object_id(pd));
}

static void unimport_pd(struct ibv_pd *pd)
{
	HOLD_SIGNALS;
	struct device *device = device_of(pd->context);

	DESTROY(dealloc_pd, pd, OBJECT_PD, (device->real.unimport_pd(pd), 0), .dev = device->name,
		.pd = object_id(pd));
}

static struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *attr)
{
	HOLD_SIGNALS;
	struct device *device = device_of(context);
	struct rdma_core_verbs_open_xrcd e = {
		IN_CONTEXT(device),
		.fd = OR_ABSENT(attr->comp_mask & IBV_XRCD_INIT_ATTR_FD, attr->fd),
		.oflags = OR_ABSENT(attr->comp_mask & IBV_XRCD_INIT_ATTR_OFLAGS, attr->oflags),
	};
	int64_t begun = rdma_trace_now();
	struct ibv_xrcd *xrcd = device->tables.open_xrcd(context, attr);
	KEEP_ERRNO;

	if (xrcd)
		e.xrcd = object_next_id();
	DONE(open_xrcd, &e, begun, rdma_trace_errno_if(!xrcd));
	if (xrcd)
		KEEP(xrcd, device, xrcd, e.xrcd, e);
	return xrcd;
}

static int close_xrcd(struct ibv_xrcd *xrcd)
{
	HOLD_SIGNALS;
	struct device *device = device_of(xrcd->context);

	return DESTROY(close_xrcd, xrcd, OBJECT_XRCD, device->tables.close_xrcd(xrcd),
		       .dev = device->name, .xrcd = object_id(xrcd));
}

void wrap_pd(struct verbs_context *context, struct rdma_trace_control *ours)
{
	ours->alloc_pd = alloc_pd;
	ours->import_pd = import_pd;
	ours->dealloc_pd = dealloc_pd;
	ours->unimport_pd = unimport_pd;
	context->alloc_parent_domain = alloc_parent_domain;
	context->open_xrcd = open_xrcd;
	context->close_xrcd = close_xrcd;
}
