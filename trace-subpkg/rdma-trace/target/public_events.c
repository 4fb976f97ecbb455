// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the public structures say, as the events of a state dump. The rest of each is absent. */
#include <arpa/inet.h>

#include <infiniband/verbs.h>

#include <trace-subpkg/abi/stack.h>

#include "catalogue/event.h"
#include "public.h"
#include "system/devices.h"

#define MOST_GIDS 32

/* The record of a new event, with every field absent. */
#define BLANK(room, name, record) \
	(event_init(&(room)->event, EV(name)), VERBS(&(room)->event, record))

int64_t public_id(const struct target *target, uintptr_t address)
{
	uint64_t digest = digest_add(g_str_hash(g_get_host_name()), target->status.pid);

	return (int64_t)(digest_add(digest_add(digest, target->status.start_time), address) >> 2 |
			 1);
}

static void put(FILE *capture, const union event_buffer *room)
{
	capture_add(capture, room->event.type->id, room->event.record);
}

/* "" if there is no such file. Interned. */
static G_GNUC_PRINTF(2, 3) const char *port_file(const char *folder, const char *format, ...)
{
	g_autofree char *name = NULL, *path = NULL, *text = NULL;
	va_list args;

	va_start(args, format);
	name = g_strdup_vprintf(format, args);
	va_end(args);
	path = g_build_filename(folder, name, NULL);
	return g_file_get_contents(path, &text, NULL, NULL) ? g_intern_string(g_strstrip(text)) :
							      "";
}

static void add_gids(const char *folder, const struct rdma_core_verbs_port *port, FILE *capture)
{
	char text[INET6_ADDRSTRLEN];
	union event_buffer room;
	struct in6_addr gid;

	for (uint32_t i = 0; i < MOST_GIDS; i++) {
		struct rdma_core_verbs_gid *e = BLANK(&room, live_gid, gid);

		if (inet_pton(AF_INET6, port_file(folder, "gids/%u", i), &gid) <= 0 ||
		    IN6_IS_ADDR_UNSPECIFIED(&gid))
			continue;
		e->dev = port->dev;
		e->context = port->context;
		e->port_num = port->port_num;
		e->gid_index = i;
		e->gid = inet_ntop(AF_INET6, &gid, text, sizeof(text));
		put(capture, &room);
	}
}

static void add_ports(const struct live_device *device, int64_t id, FILE *capture)
{
	g_autofree char *pattern = g_strdup_printf("infiniband/%s/ports/*", device->name);
	union event_buffer room;
	glob_t ports = {};

	/* The name is the process's, and must not lead elsewhere. */
	if (!strpbrk(device->name, "/*?["))
		find_in_class(pattern, &ports);
	for (size_t i = 0; i < ports.gl_pathc; i++) {
		struct rdma_core_verbs_port *e = BLANK(&room, live_port, port);
		const char *folder = ports.gl_pathv[i], *lid = port_file(folder, "lid");
		bool is_ethernet = g_str_equal(port_file(folder, "link_layer"), "Ethernet");

		e->dev = device->name;
		e->context = id;
		e->port_num = strtoul(strrchr(folder, '/') + 1, NULL, 10);
		e->link_layer = is_ethernet ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND;
		e->state = (int32_t)strtol(port_file(folder, "state"), NULL, 10) ?: RDMA_ABSENT;
		e->lid = is_ethernet || !*lid ? RDMA_ABSENT : (int32_t)strtol(lid, NULL, 0);
		put(capture, &room);
		add_gids(folder, e, capture);
	}
	globfree(&ports);
}

static void add_device(const struct target *target, const struct live_device *device, FILE *capture)
{
	union event_buffer room;
	struct rdma_core_verbs_open_device *e = BLANK(&room, live_device, open_device);

	e->dev = device->name;
	e->pid = target->traced_pid;
	e->procname = target->status.name;
	e->rdma_core_version = device->version;
	e->context = public_id(target, device->address);
	e->provider = device->provider;
	put(capture, &room);
	if (!target->core)
		add_ports(device, e->context, capture);
}

static void add_cq(const struct target *target, const struct live_queue *queue, FILE *capture)
{
	union event_buffer room;
	struct rdma_core_verbs_create_cq *e = BLANK(&room, live_cq, create_cq);
	struct ibv_cq cq = {};

	TARGET_GET(target, queue->address, &cq);
	e->dev = queue->device->name;
	e->context = public_id(target, queue->device->address);
	e->cq = queue->id;
	e->cqe = e->actual_cqe = cq.cqe;
	put(capture, &room);
}

static void add_srq(const struct target *target, const struct live_queue *queue, FILE *capture)
{
	union event_buffer room;
	struct rdma_core_verbs_create_srq *e = BLANK(&room, live_srq, create_srq);

	e->dev = queue->device->name;
	e->context = public_id(target, queue->device->address);
	e->srq = queue->id;
	put(capture, &room);
}

static void add_qp(const struct target *target, const struct live_queue *queue, FILE *capture)
{
	union event_buffer room;
	struct rdma_core_verbs_create_qp *e = BLANK(&room, live_qp, create_qp);

	e->dev = queue->device->name;
	e->context = public_id(target, queue->device->address);
	e->qp_type = (int32_t)queue->setup.type;
	e->send_cq = queue->send_cq;
	e->recv_cq = queue->recv_cq;
	e->srq = queue->srq;
	e->qp = queue->id;
	e->qp_num = queue->qp_num;
	put(capture, &room);
}

void public_objects_add(const struct target *target, const struct live_objects *objects,
			FILE *capture)
{
	g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < objects->queues->len; i++) {
		const struct live_queue *queue =
			&g_array_index(objects->queues, struct live_queue, i);

		/* A context that nothing uses may be a closed one, or a copy. */
		if (g_hash_table_add(added, (void *)queue->device))
			add_device(target, queue->device, capture);
		if (queue->kind == LIVE_CQ)
			add_cq(target, queue, capture);
		else if (queue->kind == LIVE_SRQ)
			add_srq(target, queue, capture);
		else
			add_qp(target, queue, capture);
	}
}
