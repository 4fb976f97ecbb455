// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "counters.h"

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

/* The notes do not name a port's provider, so each provider's counter is tried. */
static int64_t retries(const struct noted_port *port, bool after_rnr)
{
	int64_t most = RDMA_ABSENT;

	for (const struct provider *const *row = providers; *row; row++) {
		const char *name = after_rnr ? (*row)->rnr_counter : (*row)->timeout_counter;

		if (name)
			most = MAX(most, counted(port, name));
	}
	return most;
}

int64_t rnr_retries(const struct noted_port *port)
{
	return retries(port, true);
}

int64_t time_outs(const struct noted_port *port)
{
	return retries(port, false);
}

bool ended_inactive(const struct noted_port *port)
{
	return port && *port->state && !g_str_has_prefix(port->state, "ACTIVE");
}

int64_t link_failures(const struct noted_port *port)
{
	return counted(port, "link_downed");
}
