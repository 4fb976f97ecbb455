// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "counters.h"
#include "read/notes.h"

struct json_object *noted_port(const struct connection *connection)
{
	struct json_object *notes = connection->qp->object.source->notes, *port;

	for (size_t i = 0; (port = notes_entry(notes, "ports", i)); i++)
		if (g_str_equal(notes_text(port, "device"), connection->qp->device) &&
		    (int64_t)notes_count(port, "port") == attributes(connection)->port_num)
			return port;
	return NULL;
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
