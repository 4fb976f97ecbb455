// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Clocks of different hosts are never compared. Where numbers were reused, the
 * packet sequence numbers decide, and then the order at each end.
 */
#include "feed.h"
#include "join.h"

/* Bounds the search where one number was reused many times. */
#define CANDIDATES 64

void station_free(void *data)
{
	struct station *station = data;

	g_hash_table_unref(station->connections);
	g_free(station);
}

struct station *station_named(const struct model *model, const struct host *host,
			      const char *device)
{
	struct station *station;

	if (!*device)
		return NULL;
	device = g_intern_string(device);
	station = pair_lookup(model->stations, host->index, (uintptr_t)device);
	if (station)
		return station;
	station = g_new(struct station, 1);
	*station = (struct station){ host, device,
				     g_hash_table_new_full(NULL, NULL, NULL,
							   (GDestroyNotify)g_ptr_array_unref) };
	pair_insert(model->stations, host->index, (uintptr_t)device, station);
	return station;
}

struct station *station_of(const struct model *model, const struct connection *connection)
{
	return station_named(model, connection->qp->object.source->host, connection->qp->device);
}

static const char *lid_address(int64_t lid)
{
	g_autofree char *text = g_strdup_printf("LID %" G_GINT64_FORMAT, lid);

	return g_intern_string(text);
}

const char *path_destination(const struct event *path)
{
	const char *gid = event_text(path, "dgid");
	int64_t lid = event_number(path, "dlid");

	if (*gid)
		return g_intern_string(gid);
	return lid > 0 ? lid_address(lid) : "";
}

const GPtrArray *stations_at(const struct model *model, const char *address)
{
	return g_hash_table_lookup(model->addresses, address);
}

static void add_address(struct model *model, const char *address, struct station *station)
{
	GPtrArray *stations = g_hash_table_lookup(model->addresses, address);

	if (!*address || !station)
		return;
	if (!stations) {
		stations = g_ptr_array_new();
		g_hash_table_insert(model->addresses, g_strdup(address), stations);
	}
	if (!g_ptr_array_find(stations, station, NULL))
		g_ptr_array_add(stations, station);
}

static void add_ports(void *id, void *object, void *model)
{
	const struct device *device = object;

	for (guint i = 0; device->object.kind == OBJECT_DEVICE && i < device->ports->len; i++) {
		const struct event *event = device->ports->pdata[i];
		struct station *station =
			station_named(model, event->source->host, event_text(event, "dev"));
		int64_t lid = event_number(event, "lid"), lmc = event_number(event, "lmc");

		add_address(model, event_text(event, "gid"), station);
		for (int offset = 0; lid > 0 && offset < 1 << CLAMP(lmc, 0, 7); offset++)
			add_address(model, lid_address(lid + offset), station);
	}
}

static void add_connection(struct model *model, struct connection *connection)
{
	struct station *station = station_of(model, connection);
	void *number = GUINT_TO_POINTER(connection->qp->number);

	if (!station)
		return;
	if (!g_hash_table_contains(station->connections, number))
		g_hash_table_insert(station->connections, number, g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(station->connections, number), connection);
	/* A port may have gained this GID since its table was recorded. */
	add_address(model, attributes(connection)->sgid, station);
}

bool path_leads_to(const struct model *model, const struct event *path,
		   const struct connection *end)
{
	const GPtrArray *stations = stations_at(model, path_destination(path));

	return stations && g_ptr_array_find((GPtrArray *)stations, station_of(model, end), NULL);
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
	return !gone_before_made(model, a, b) && !gone_before_made(model, b, a);
}

static bool names(const struct model *model, const struct connection *from,
		  const struct connection *to)
{
	return attributes(from)->dest_qp_num == to->qp->number &&
	       path_leads_to(model, from->attributes, to);
}

static int likeness(const struct model *model, const struct connection *from,
		    const struct connection *to)
{
	const struct rdma_core_verbs_modify_qp *a = attributes(from), *b = attributes(to);

	return 16 * lives_overlap(model, from, to) + 8 * (b->dest_qp_num == from->qp->number) +
	       4 * !to->peer + same_psn(a->sq_psn, b->rq_psn) + same_psn(a->rq_psn, b->sq_psn);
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

static struct connection *best_at(const struct model *model, const struct connection *from,
				  const struct event *path, int64_t number, bool only_mutual)
{
	const GPtrArray *stations = stations_at(model, path_destination(path));
	struct connection *best = NULL;
	int best_score = -1;

	for (guint s = 0; stations && s < stations->len; s++) {
		const GPtrArray *all = g_hash_table_lookup(
			AS(station, stations->pdata[s])->connections, GUINT_TO_POINTER(number));
		guint first = all ? first_single(all) : 0;

		for (guint i = first; all && i < MIN(all->len, first + CANDIDATES); i++) {
			struct connection *to = all->pdata[i];
			int score = likeness(model, from, to);

			if (only_mutual && (to->peer || !names(model, to, from) ||
					    !lives_overlap(model, from, to)))
				continue;
			if (score > best_score) {
				best = to;
				best_score = score;
			}
		}
	}
	return best;
}

struct connection *connection_at(const struct model *model, const struct connection *from,
				 const struct event *path, int64_t number)
{
	return number < 0 ? NULL : best_at(model, from, path, number, false);
}

static void find_peer(struct model *model, struct connection *connection)
{
	int64_t number = attributes(connection)->dest_qp_num;
	struct connection *peer;

	if (connection->peer || number < 0)
		return;
	peer = best_at(model, connection, connection->attributes, number, true);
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
			       attributes(connection)->dest_qp_num);
	/* It cannot have had an answer from a QP that talks to another: the number was reused. */
	if (!target ||
	    (target->ready && connection->acknowledged && connection->qp->type == IBV_QPT_RC))
		return;
	connection->target = target;
	if (!target->suitor && target != connection && lives_overlap(model, connection, target))
		target->suitor = connection;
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
