// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "counters.h"
#include "ctf/read/notes.h"

struct json_object *port_in_notes(const struct source *source, const char *device, int64_t number)
{
	struct json_object *port;

	for (size_t i = 0; (port = notes_entry(source->notes, "ports", i)); i++)
		if (g_str_equal(notes_text(port, "device"), device) &&
		    (int64_t)notes_count(port, "port") == number)
			return port;
	return NULL;
}

struct json_object *noted_port(const struct connection *connection)
{
	return port_in_notes(connection->qp->object.source, connection->qp->device,
			     attributes(connection)->port_num);
}

static int64_t counted(struct json_object *port, const char *name)
{
	struct json_object *start = json_object_object_get(port, "start"),
			   *end = json_object_object_get(port, "end");

	if (!json_object_object_get(start, name) || !json_object_object_get(end, name) ||
	    notes_count(end, name) < notes_count(start, name))
		return RDMA_ABSENT;
	return (int64_t)(notes_count(end, name) - notes_count(start, name));
}

/* rxe and mlx5 have a name each. */
int64_t rnr_retries(struct json_object *port)
{
	return MAX(counted(port, "rcvd_rnr_err"), counted(port, "rnr_nak_retry_err"));
}

int64_t time_outs(struct json_object *port)
{
	return MAX(counted(port, "completer_retry_err"), counted(port, "local_ack_timeout_err"));
}

bool ended_inactive(struct json_object *port)
{
	const char *state = notes_text(port, "state");

	return *state && !g_str_has_prefix(state, "ACTIVE");
}

int64_t link_failures(struct json_object *port)
{
	return counted(port, "link_downed");
}
