// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What decides where packets go: address handles, flows and multicast. */
#include <stdlib.h>

#include "path.h"
#include "qp.h"

PLAIN_OBJECT(flow, create_flow, live_flow, RANK_ON_QP);

struct ah {
	struct object object;
	struct rdma_core_verbs_create_ah e;
	struct path_text text;
};

static void dump_ah(const struct object *object)
{
	rdma_core_verbs_live_ah_fire(&((const struct ah *)object)->e);
}

static const struct object_type ah_type = { RANK_IN_DOMAIN, sizeof(struct ah), dump_ah, NULL };

static void keep_ah(struct device *device, const struct ibv_ah *ibah,
		    const struct rdma_core_verbs_create_ah *e, const struct path_text *text)
{
	struct ah *ah = object_new(&ah_type, device, e->ah);

	if (!ah)
		return;
	ah->e = *e;
	ah->text = *text;
	ah->e.dgid = ah->text.dgid;
	ah->e.sgid = ah->text.sgid;
	object_add(&ah->object, ibah);
}

static struct ibv_ah *create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct device *device = device_of(pd->context);
	struct source_gid source = path_source(device, pd->context, attr);
	struct path_text text;
	struct rdma_core_verbs_create_ah e = { .dev = device->name,
					       .pd = object_id(pd),
					       PATH_VALUES(, attr, &source, &text) };
	int64_t begun = rdma_trace_now();
	struct ibv_ah *ah = device->real.create_ah(pd, attr);
	int why = rdma_trace_errno_if(!ah);
	KEEP_ERRNO;

	path_as_text(&text, attr, &source);
	if (ah)
		e.ah = object_next_id();
	DONE(create_ah, &e, begun, why);
	if (ah)
		keep_ah(device, ah, &e, &text);
	return ah;
}

static int destroy_ah(struct ibv_ah *ah)
{
	struct device *device = device_of(ah->context);

	return DESTROY(destroy_ah, ah, &ah_type, device->real.destroy_ah(ah), .dev = device->name,
		       .ah = object_id(ah));
}

static struct ibv_flow *create_flow(struct ibv_qp *qp, struct ibv_flow_attr *attr)
{
	struct device *device = device_of(qp->context);
	struct rdma_core_verbs_create_flow e = {
		ON_QP(device, qp),	    .type = attr->type,
		.priority = attr->priority, .num_of_specs = attr->num_of_specs,
		.port_num = attr->port,	    .flags = attr->flags,
	};
	int64_t begun = rdma_trace_now();
	struct ibv_flow *flow = device->tables.ibv_create_flow(qp, attr);
	KEEP_ERRNO;

	if (flow)
		e.flow = object_next_id();
	DONE(create_flow, &e, begun, rdma_trace_errno_if(!flow));
	if (flow)
		KEEP(flow, device, flow, e.flow, e);
	return flow;
}

static int destroy_flow(struct ibv_flow *flow)
{
	struct device *device = device_of(flow->context);

	return DESTROY(destroy_flow, flow, &flow_type, device->tables.ibv_destroy_flow(flow),
		       .dev = device->name, .flow = object_id(flow));
}

static struct group **find_group(struct qp *qp, const char *gid)
{
	struct group **group = &qp->groups;

	while (*group && strcmp((*group)->gid, gid) != 0)
		group = &(*group)->next;
	return group;
}

/* Joining twice is the same as joining once. */
static void add_group(struct qp *qp, const struct rdma_core_verbs_attach_mcast *e)
{
	struct group **last, *group;
	KEEP_ERRNO;

	objects_lock();
	last = find_group(qp, e->gid);
	group = *last ?: calloc(1, sizeof(*group));
	if (group) {
		group->e = *e;
		group->e.gid = memcpy(group->gid, e->gid, sizeof(group->gid));
		*last = group;
	}
	objects_unlock();
	if (!group)
		fire_untraced("object");
}

static void remove_group(struct qp *qp, const char *gid)
{
	struct group **place, *group;
	KEEP_ERRNO;

	objects_lock();
	place = find_group(qp, gid);
	group = *place;
	if (group)
		*place = group->next;
	objects_unlock();
	free(group);
}

static int change_group(struct ibv_qp *ibqp, const union ibv_gid *gid, uint16_t lid, bool attach)
{
	struct device *device = device_of(ibqp->context);
	char text[INET6_ADDRSTRLEN] = "";
	struct rdma_core_verbs_attach_mcast e = { ON_QP(device, ibqp), .gid = text, .lid = lid };
	struct qp *qp = qp_of(ibqp);
	int ret;

	if (gid)
		inet_ntop(AF_INET6, gid, text, sizeof(text));
	if (attach)
		ret = TIMED(attach_mcast, &e, device->real.attach_mcast(ibqp, gid, lid));
	else
		ret = TIMED(detach_mcast, &e, device->real.detach_mcast(ibqp, gid, lid));
	if (ret || !qp)
		return ret;
	if (attach)
		add_group(qp, &e);
	else
		remove_group(qp, text);
	return ret;
}

static int attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return change_group(qp, gid, lid, true);
}

static int detach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return change_group(qp, gid, lid, false);
}

void wrap_address(struct verbs_context *context, struct control_verbs *ours)
{
	context->ibv_create_flow = create_flow;
	context->ibv_destroy_flow = destroy_flow;
	ours->create_ah = create_ah;
	ours->destroy_ah = destroy_ah;
	ours->attach_mcast = attach_mcast;
	ours->detach_mcast = detach_mcast;
}
