// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What decides where packets go: address handles, flows and multicast. */
#include <stdlib.h>

#include "path.h"
#include "qp.h"

/* Failures are always wanted, to be kept, but that is not worth a clock per datagram. */
#undef BEGUN
#define BEGUN(call) (WANTED(call) ? rdma_trace_now() : 0)

PLAIN_OBJECT(flow, create_flow, live_flow, OBJECT_FLOW);

struct ah {
	struct object object;
	struct ah_state state;
};

static void dump_ah(const struct object *object)
{
	struct ah_state state = ((const struct ah *)object)->state;
	struct rdma_core_verbs_create_ah e;
	struct path_text text;

	if (state.source.type == RDMA_ABSENT)
		state.source = path_known_source(object->device, &state.path);
	describe_ah(&e, &text, object->device->name, &state, object->id);
	rdma_core_verbs_live_ah_fire(&e);
}

static const struct object_type ah_type = { OBJECT_AH, sizeof(struct ah), dump_ah, NULL };

static __attribute__((noinline)) void fire_create_ah(const struct device *device,
						     struct ibv_context *context,
						     struct ah_state *state, int64_t id, int why)
{
	struct rdma_core_verbs_create_ah e;
	struct path_text text;

	state->source = path_source(device, context, &state->path);
	describe_ah(&e, &text, device->name, state, id);
	if (why) {
		e.error = why;
		rdma_core_verbs_create_ah_failed_fire(&e);
	} else {
		rdma_core_verbs_create_ah_fire(&e);
	}
}

/* UD programs call this per message. While nothing records, it only keeps a copy for a dump. */
static struct ibv_ah *create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	HOLD_SIGNALS_UNLESS(!WANTED(create_ah));
	struct device *device = device_of(pd->context);
	struct ah_state state = { .pd = object_id(pd), .path = *attr, .source.type = RDMA_ABSENT };
	int64_t begun = BEGUN(create_ah);
	struct ibv_ah *ibah = device->real.create_ah(pd, attr);
	int why = rdma_trace_errno_if(!ibah);
	int64_t id = ibah ? object_next_id() : 0;
	struct ah *ah;
	KEEP_ERRNO;

	state.duration_ns = OR_ABSENT(begun, rdma_trace_now() - begun);
	if (ibah ? WANTED(create_ah) : WANTED(create_ah_failed))
		fire_create_ah(device, pd->context, &state, id, why);
	ah = ibah ? object_new(&ah_type, device, id) : NULL;
	if (ah) {
		ah->state = state;
		object_add(&ah->object, ibah);
	}
	return ibah;
}

static int destroy_ah(struct ibv_ah *ah)
{
	HOLD_SIGNALS_UNLESS(!WANTED(destroy_ah));
	struct device *device = device_of(ah->context);

	return DESTROY(destroy_ah, ah, OBJECT_AH, device->real.destroy_ah(ah), .dev = device->name,
		       .ah = object_id(ah));
}

static struct ibv_flow *create_flow(struct ibv_qp *qp, struct ibv_flow_attr *attr)
{
	HOLD_SIGNALS;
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
	HOLD_SIGNALS;
	struct device *device = device_of(flow->context);

	return DESTROY(destroy_flow, flow, OBJECT_FLOW, device->tables.ibv_destroy_flow(flow),
		       .dev = device->name, .flow = object_id(flow));
}

static struct group **find_group(struct qp *qp, const char *gid)
{
	struct group **group = &qp->state.groups;

	while (*group && strcmp((*group)->gid, gid) != 0)
		group = &(*group)->next;
	return group;
}

/* Joining twice is the same as joining once. */
static void add_group(struct qp *qp, const struct rdma_core_verbs_attach_mcast *e)
{
	struct group **last, *group;
	KEEP_ERRNO;

	object_begin_change(&qp->object);
	last = find_group(qp, e->gid);
	group = *last ?: calloc(1, sizeof(*group));
	if (group) {
		group->e = *e;
		group->e.gid = memcpy(group->gid, e->gid, sizeof(group->gid));
		*last = group;
	}
	object_end_change(&qp->object);
	if (!group)
		fire_untraced("object");
}

static void remove_group(struct qp *qp, const char *gid)
{
	struct group **place, *group;
	KEEP_ERRNO;

	object_begin_change(&qp->object);
	place = find_group(qp, gid);
	group = *place;
	if (group)
		*place = group->next;
	object_end_change(&qp->object);
	free(group);
}

static int change_group(struct ibv_qp *ibqp, const union ibv_gid *gid, uint16_t lid, bool attach)
{
	HOLD_SIGNALS;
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

void wrap_address(struct verbs_context *context, struct rdma_trace_control *ours)
{
	context->ibv_create_flow = create_flow;
	context->ibv_destroy_flow = destroy_flow;
	ours->create_ah = create_ah;
	ours->destroy_ah = destroy_ah;
	ours->attach_mcast = attach_mcast;
	ours->detach_mcast = detach_mcast;
}
