// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Where numbers were reused, the packet sequence numbers decide, and then the time.
 * Two hosts' clocks prove nothing, so there the order at each end decides for
 * connected QPs. A datagram has no such order, and takes the likeliest time.
 */
#include "attempts.h"
#include "direct.h"
#include "join.h"
#include "tables.h"

/* Bounds the search where one number was reused many times. */
#define CANDIDATES 64

void host_device_free(void *data)
{
	struct host_device *host_device = data;

	g_hash_table_unref(host_device->connections);
	g_free(host_device);
}

struct host_device *host_device_named(const struct model *model, const struct host *host,
				      const char *device)
{
	struct host_device *host_device;

	if (!*device)
		return NULL;
	device = g_intern_string(device);
	host_device = pair_lookup(model->host_devices, host->index, (uintptr_t)device);
	if (host_device)
		return host_device;
	host_device = g_new(struct host_device, 1);
	*host_device =
		(struct host_device){ host, device,
				      g_hash_table_new_full(NULL, NULL, NULL,
							    (GDestroyNotify)g_ptr_array_unref) };
	pair_insert(model->host_devices, host->index, (uintptr_t)device, host_device);
	return host_device;
}

struct host_device *host_device_of(const struct model *model, const struct connection *connection)
{
	return host_device_named(model, connection->qp->object.source->host,
				 connection->qp->device);
}

static const char *lid_address(int64_t lid)
{
	g_autofree char *text = g_strdup_printf("LID %" G_GINT64_FORMAT, lid);

	return g_intern_string(text);
}

const char *path_destination(const struct event *path)
{
	const char *gid = TEXT(path, dgid);
	int64_t lid = NUMBER(path, dlid);

	if (*gid)
		return g_intern_string(gid);
	return lid > 0 ? lid_address(lid) : "";
}

const GPtrArray *devices_at(const struct model *model, const char *address)
{
	return g_hash_table_lookup(model->addresses, address);
}

static void add_address(struct model *model, const char *address, struct host_device *host_device)
{
	GPtrArray *devices = g_hash_table_lookup(model->addresses, address);

	if (!*address || !host_device)
		return;
	if (!devices) {
		devices = g_ptr_array_new();
		g_hash_table_insert(model->addresses, g_strdup(address), devices);
	}
	if (!g_ptr_array_find(devices, host_device, NULL))
		g_ptr_array_add(devices, host_device);
}

static void add_ports(void *id, void *object, void *model)
{
	const struct device *device = object;

	for (guint i = 0; device->object.kind == OBJECT_DEVICE && i < device->ports->len; i++) {
		const struct event *event = device->ports->pdata[i];
		struct host_device *host_device =
			host_device_named(model, event->source->host, TEXT(event, dev));
		int64_t lid = NUMBER(event, lid), lmc = NUMBER(event, lmc);

		add_address(model, TEXT(event, gid), host_device);
		for (int offset = 0; lid > 0 && offset < 1 << CLAMP(lmc, 0, 7); offset++)
			add_address(model, lid_address(lid + offset), host_device);
	}
}

static void add_connection(struct model *model, struct connection *connection)
{
	struct host_device *host_device = host_device_of(model, connection);
	void *number = GUINT_TO_POINTER(connection->qp->number);

	if (!host_device)
		return;
	if (!g_hash_table_contains(host_device->connections, number))
		g_hash_table_insert(host_device->connections, number, g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(host_device->connections, number), connection);
	/* A port may have gained this GID since its table was recorded. */
	add_address(model, attributes(connection)->sgid, host_device);
}

bool path_leads_to(const struct model *model, const struct event *path,
		   const struct connection *end)
{
	const GPtrArray *devices = devices_at(model, path_destination(path));

	return devices && g_ptr_array_find((GPtrArray *)devices, host_device_of(model, end), NULL);
}

static bool gone_before_made(const struct model *model, const struct connection *a,
			     const struct connection *b)
{
	return created_in_trace(&b->qp->object) &&
	       known_before(object_end(model, &a->qp->object), b->qp->object.made);
}

bool lives_overlap(const struct model *model, const struct connection *a,
		   const struct connection *b)
{
	return !attempts_apart(a->qp->object.process, b->qp->object.process) &&
	       !gone_before_made(model, a, b) && !gone_before_made(model, b, a);
}

static bool names(const struct model *model, const struct connection *from,
		  const struct connection *to)
{
	return attributes(from)->dest_qp_num == to->qp->number &&
	       path_leads_to(model, from->attributes, to);
}

/* Compares raw times, so between two hosts it is only a hint. */
static bool seems_open_at(const struct model *model, const struct connection *connection,
			  const struct event *when)
{
	const struct event *end = connection->ended ?: object_end(model, &connection->qp->object);

	return (!created_in_trace(&connection->qp->object) ||
		connection_time(connection) <= when->time) &&
	       (!end || when->time <= end->time);
}

/* Looks for the connection that `from` meant, at the time of `when`. */
struct search {
	const struct model *model;
	const struct connection *from;
	const struct event *when;
	bool only_mutual;
	struct connection *best;
	int best_score;
};

static int likeness(const struct search *search, const struct connection *to)
{
	const struct connection *from = search->from;
	const struct rdma_core_verbs_modify_qp *a = attributes(from), *b = attributes(to);
	/* Two ends that name each other have the order at each end, which needs no clocks. */
	bool by_time = !search->only_mutual || same_clock(search->when, to->attributes);

	return 128 * lives_overlap(search->model, from, to) +
	       64 * (b->dest_qp_num == from->qp->number) +
	       32 * (from->qp->object.process->attempt == to->qp->object.process->attempt) +
	       16 * !to->peer +
	       4 * (same_psn(a->sq_psn, b->rq_psn) + same_psn(a->rq_psn, b->sq_psn)) +
	       2 * (by_time && seems_open_at(search->model, to, search->when)) +
	       (from->qp->object.source->host == to->qp->object.source->host);
}

/* Those that have their peer tend to be at the front, so skip them by bisection. */
static guint first_single(const GPtrArray *connections)
{
	guint low = 0, high = connections->len;

	while (high - low > CANDIDATES / 2) {
		guint middle = low + (high - low) / 2;

		*(AS(connection, connections->pdata[middle])->peer ? &low : &high) = middle;
	}
	return low;
}

static void try_range(struct search *search, const GPtrArray *all, struct indexes range)
{
	for (guint i = range.begin; i < range.end; i++) {
		struct connection *to = all->pdata[i];
		int score;

		if (attempts_apart(search->from->qp->object.process, to->qp->object.process))
			continue;
		if (search->only_mutual &&
		    (to->peer || !lives_overlap(search->model, search->from, to) ||
		     !names(search->model, to, search->from)))
			continue;
		score = likeness(search, to);
		if (!search->best || score > search->best_score) {
			search->best = to;
			search->best_score = score;
		}
	}
}

static struct connection *best_at(struct search *search, const struct event *path, int64_t number)
{
	const GPtrArray *devices = devices_at(search->model, path_destination(path));

	for (guint s = 0; number >= 0 && devices && s < devices->len; s++) {
		const struct host_device *device = devices->pdata[s];
		const GPtrArray *all =
			g_hash_table_lookup(device->connections, GUINT_TO_POINTER(number));
		guint first;

		if (!all)
			continue;
		if (device->host != search->when->source->host) {
			first = first_single(all);
			try_range(search, all,
				  (struct indexes){ first, MIN(all->len, first + CANDIDATES) });
		}
		try_range(search, all,
			  items_near(all, connection_time, search->when->time, CANDIDATES / 2));
	}
	return search->best;
}

struct connection *connection_at(const struct model *model, const struct connection *from,
				 const struct event *path, int64_t number, const struct event *when)
{
	return best_at(&(struct search){ model, from, when }, path, number);
}

/* When it was given its peer's number. */
static const struct event *naming_of(const struct connection *connection)
{
	return connection->ready ?: connection->attributes;
}

static void find_peer(struct model *model, struct connection *connection)
{
	int64_t number = attributes(connection)->dest_qp_num;
	struct connection *peer;

	if (connection->peer || number < 0 || is_aimed_dci(connection))
		return;
	peer = best_at(
		&(struct search){ model, connection, naming_of(connection), .only_mutual = true },
		connection->attributes, number);
	if (!peer)
		return;
	connection->peer = connection->target = peer;
	peer->peer = peer->target = connection;
}

static void find_target(struct model *model, struct connection *connection)
{
	struct connection *target;

	if (connection->peer)
		return;
	target = connection_at(model, connection, connection->attributes,
			       attributes(connection)->dest_qp_num, naming_of(connection));
	/* A DCT answers any DCI, and names none. */
	if (is_aimed_dci(connection)) {
		connection->peer = connection->target =
			target && target->qp->type == IBV_QPT_DRIVER ? target : NULL;
		return;
	}
	/* It got answers, but that QP is connected to another: so the number was reused. */
	if (!target ||
	    (target->ready && connection->acknowledged && connection->qp->type == IBV_QPT_RC))
		return;
	connection->target = target;
	if (!target->unmatched_sender && target != connection &&
	    lives_overlap(model, connection, target))
		target->unmatched_sender = connection;
}

static void for_each_connection(struct model *model,
				void (*visit)(struct model *, struct connection *))
{
	for (guint i = 0; i < model->qps->len; i++) {
		const struct qp *qp = model->qps->pdata[i];

		for (guint j = 0; j < qp->connections->len; j++)
			visit(model, qp->connections->pdata[j]);
	}
}

void join_connections(struct model *model)
{
	g_hash_table_foreach(model->objects, add_ports, model);
	for_each_connection(model, add_connection);
	for_each_connection(model, find_peer);
	for_each_connection(model, find_target);
}
