// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "counters.h"

/* Notes may be damaged, and sums of counts must not overflow. */
#define MOST_COUNTED (INT64_C(1) << 56)

const struct noted_port *port_in_notes(const struct source *source, const char *device,
				       int64_t number)
{
	const GPtrArray *ports = notes_or_empty(source->notes)->ports;

	for (guint i = 0; i < ports->len; i++) {
		const struct noted_port *port = ports->pdata[i];

		if (g_str_equal(port->device, device) && (int64_t)port->port == number)
			return port;
	}
	return NULL;
}

const struct noted_port *noted_port(const struct connection *connection)
{
	return port_in_notes(connection->qp->object.source, connection->qp->device,
			     attributes(connection)->port_num);
}

static int64_t counted(const struct noted_port *port, const char *name)
{
	struct json_object *start = port ? json_object_object_get(port->start, name) : NULL;
	struct json_object *end = port ? json_object_object_get(port->end, name) : NULL;
	int64_t before = MAX(json_object_get_int64(start), 0);
	int64_t after = MAX(json_object_get_int64(end), 0);

	return start && end && after >= before ? after - before : RDMA_ABSENT;
}

/* Adds to sum, which may be absent. */
static int64_t add_counts(int64_t sum, const struct noted_port *port,
			  const struct port_counter *counters, enum counter_kind kind)
{
	for (; counters && counters->name; counters++) {
		int64_t count =
			counters->kind == kind ? counted(port, counters->name) : RDMA_ABSENT;

		if (count >= 0)
			sum = MAX(sum, 0) + MIN(count, MOST_COUNTED);
	}
	return sum;
}

/* The notes do not name a port's provider, but no two providers' counters share a name. */
int64_t port_count(const struct noted_port *port, enum counter_kind kind)
{
	int64_t sum = add_counts(RDMA_ABSENT, port, standard_counters, kind);

	for (const struct provider *const *row = providers; *row; row++)
		sum = add_counts(sum, port, (*row)->counters, kind);
	return sum;
}

bool ended_inactive(const struct noted_port *port)
{
	return port && *port->state && !g_str_has_prefix(port->state, "ACTIVE");
}
