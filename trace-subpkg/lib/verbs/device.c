// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Opening and closing devices: where the wrappers go on. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "device_limits.h"
#include "hooks.h"
#include "newer.h"
#include "wrap.h"

#define MAX_GIDS 32

static void dump_device(const struct object *object)
{
	const struct device *device = (const struct device *)object;
	struct rdma_core_verbs_open_device e = device->e;
	const struct gid_entry *gid;
	unsigned int i;

	/* It may have been opened by this process's parent. */
	e.pid = getpid();
	rdma_core_verbs_live_device_fire(&e);
	for (i = 0; i < device->state.port_count; i++)
		rdma_core_verbs_live_port_fire(&device->state.ports[i]);
	for (gid = device->state.gids; gid; gid = gid->next)
		rdma_core_verbs_live_gid_fire(&gid->e);
}

static void release_device(struct object *object)
{
	struct device *device = (struct device *)object;

	while (device->state.gids) {
		struct gid_entry *gid = device->state.gids;

		device->state.gids = gid->next;
		free(gid);
	}
	free(device->state.ports);
	map_free(&device->qps);
	map_free(&device->numbers);
}

static const struct object_type device_type = { OBJECT_DEVICE, sizeof(struct device), dump_device,
						release_device };

static int speed_mbps(uint32_t speed, uint8_t width)
{
	/* The codes for speed and width each have one bit set, whose place is the index. */
	static const int lane_mbps[] = { 2500,	5000,  10000,  10000, 14000,
					 25000, 50000, 100000, 200000 };
	static const int lanes[] = { 1, 4, 8, 12, 2 };
	size_t speed_bit = __builtin_ffs(speed) - 1, width_bit = __builtin_ffs(width) - 1;

	if (speed_bit >= sizeof(lane_mbps) / sizeof(lane_mbps[0]) ||
	    width_bit >= sizeof(lanes) / sizeof(lanes[0]))
		return RDMA_ABSENT;
	return lane_mbps[speed_bit] * lanes[width_bit];
}

static void add_gids(struct device *device, struct ibv_context *context, uint8_t port_num,
		     int table_size)
{
	struct gid_entry **last = &device->state.gids;
	struct ibv_gid_entry entry;
	int i;

	while (*last)
		last = &(*last)->next;
	for (i = 0; device->facts.has_kernel_driver && i < table_size && i < MAX_GIDS; i++) {
		if (device->shim.query_gid(context, port_num, i, &entry, 0, sizeof(entry)))
			continue;
		*last = calloc(1, sizeof(**last));
		if (!*last) {
			fire_untraced("object");
			return;
		}
		(*last)->e = (struct rdma_core_verbs_gid){
			IN_CONTEXT(device),
			.port_num = port_num,
			.gid_index = i,
			.gid = inet_ntop(AF_INET6, &entry.gid, (*last)->text, INET6_ADDRSTRLEN),
			.gid_type = entry.gid_type,
			.ifindex = OR_ABSENT(entry.ndev_ifindex, entry.ndev_ifindex),
		};
		(*last)->raw = entry.gid;
		rdma_core_verbs_gid_fire(&(*last)->e);
		last = &(*last)->next;
	}
}

static void add_port(struct device *device, struct ibv_context *context, uint8_t port_num)
{
	struct rdma_core_verbs_port *e = &device->state.ports[device->state.port_count];
	union port_attr whole = {};
	struct ibv_port_attr port;
	uint32_t speed;

	if (device->tables.query_port(context, port_num, &whole.attr, sizeof(whole)))
		return;
	port = whole.attr;
	speed = whole.newer.active_speed_ex ?: port.active_speed;
	*e = (typeof(*e)){
		IN_CONTEXT(device),
		.port_num = port_num,
		.link_layer = port.link_layer,
		.state = port.state,
		.active_mtu = port.active_mtu,
		.max_mtu = port.max_mtu,
		.speed_mbps = speed_mbps(speed, port.active_width),
		.active_speed = speed,
		.active_width = port.active_width,
		.lid = OR_ABSENT(port.link_layer != IBV_LINK_LAYER_ETHERNET, port.lid),
		.lmc = OR_ABSENT(port.link_layer != IBV_LINK_LAYER_ETHERNET, port.lmc),
		.max_msg_sz = OR_ABSENT(port.max_msg_sz, port.max_msg_sz),
	};
	device->state.port_count++;
	rdma_core_verbs_port_fire(e);
	add_gids(device, context, port_num, port.gid_tbl_len);
}

/* Queried at open. A later state dump cannot know that the device's descriptor is still open. */
static void add_ports(struct device *device, struct ibv_context *context, unsigned int count)
{
	unsigned int port_num;

	if (!count)
		return;
	device->state.ports = calloc(count, sizeof(*device->state.ports));
	if (!device->state.ports) {
		fire_untraced("object");
		return;
	}
	for (port_num = 1; port_num <= count; port_num++)
		add_port(device, context, port_num);
}

/* Returns the number of ports. */
static unsigned int describe(struct device *device, struct ibv_context *context)
{
	struct rdma_core_verbs_open_device *e = &device->e;
	struct ibv_device_attr_ex attr = {};
	const struct ibv_device_attr *limits = &attr.orig_attr;
	bool known = !device->tables.query_device_ex(context, NULL, &attr, sizeof(attr));

	snprintf(device->name, sizeof(device->name), "%s", context->device->name);
	device->shim.describe(context, &device->facts);
	snprintf(device->procname, sizeof(device->procname), "%s", e->procname);
	e->dev = device->name;
	e->procname = device->procname;
	e->context = device->object.id;
	e->provider = device->facts.provider;
	e->rdma_core_version = device->facts.release;
	e->node_guid = OR_ABSENT(known, be64toh(limits->node_guid));
	e->max_qp_wr = OR_ABSENT(known, limits->max_qp_wr);
	e->max_sge = OR_ABSENT(known, limits->max_sge);
	e->max_cqe = OR_ABSENT(known, limits->max_cqe);
	e->max_qp_rd_atom = OR_ABSENT(known, limits->max_qp_rd_atom);
	describe_limits(e, context, known ? limits : NULL);
	return known ? limits->phys_port_cnt : 0;
}

static void free_context(struct ibv_context *context)
{
	HOLD_SIGNALS;
	struct device *device = device_of(context);
	struct rdma_core_verbs_close_device e = { IN_CONTEXT(device) };
	int64_t begun = rdma_trace_now();

	/* The provider may still call verbs, so the device is forgotten last. */
	device->real.free_context(context);
	{
		KEEP_ERRNO;

		DONE(close_device, &e, begun, 0);
		objects_remove_all_of(device);
		object_remove(&device->object, context);
	}
}

static bool knows(const struct ibv_context *context)
{
	return device_of(context);
}

static void wrap(struct device *device, struct verbs_context *context)
{
	struct rdma_trace_control ours = { .knows = knows, .free_context = free_context };

	wrap_address(context, &ours);
	wrap_cq(context, &ours);
	wrap_mr(context, &ours);
	wrap_mw(context);
	wrap_notify(context);
	wrap_pd(context, &ours);
	wrap_poll(context);
	wrap_receive(context);
	wrap_send(context);
	wrap_qp(context, &ours);
	wrap_srq(context, &ours);
	wrap_wq(context);
	device->shim.wrap(&context->context, &ours, &device->real);
}

/* A struct verbs_context grows at its start, so an older library's may lack ours. */
static void copy_tables(struct verbs_context *copy, const struct verbs_context *context)
{
	size_t lacking = sizeof(*copy) > context->sz ? sizeof(*copy) - context->sz : 0;

	memcpy((char *)copy + lacking, (const char *)context + lacking, sizeof(*copy) - lacking);
}

void hook_opened_device(int64_t begun, const char *verb, const struct rdma_trace_verbs *shim,
			struct ibv_device *ibdev, struct ibv_context *context)
{
	RELEASE_SIGNALS_LATER;
	KEEP_ERRNO;
	struct rdma_trace_device facts = {};
	struct rdma_core_verbs_open_device e = {
		.dev = ibdev ? ibdev->name : "",
		.verb = verb,
		.pid = getpid(),
		.procname = program_invocation_short_name ?: "",
		.format_version = RDMA_TRACE_FORMAT,
		.rdma_core_version = facts.release,
		.duration_ns = rdma_trace_now() - begun,
	};
	struct device *device;
	unsigned int ports;

	if (!context) {
		int why = rdma_trace_errno_if(true);

		shim->describe(NULL, &facts);
		DONE(open_device, &e, begun, why);
		return;
	}
	device = object_new(&device_type, NULL, object_next_id());
	if (!device)
		return;

	device->e = e;
	memcpy(&device->shim, shim, MIN(shim->size, sizeof(*shim)));
	copy_tables(&device->tables, verbs_get_ctx(context));
	ports = describe(device, context);
	rdma_core_verbs_open_device_fire(&device->e);
	add_ports(device, context, ports);
	if (object_add(&device->object, context))
		wrap(device, verbs_get_ctx(context));
}
