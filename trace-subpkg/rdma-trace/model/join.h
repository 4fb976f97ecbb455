/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the two ends of each connection, by address and QP number. */
#ifndef RDMA_TRACE_MODEL_JOIN_H
#define RDMA_TRACE_MODEL_JOIN_H

#include "model.h"

/* A device of a host, however many processes opened it. QP numbers and keys are its own. */
struct host_device {
	const struct host *host;
	const char *device;
	/* A QP number to a GPtrArray of the connections that had it, oldest first. */
	GHashTable *connections;
};

void join_connections(struct model *model);
void host_device_free(void *host_device);

/* NULL if the name is empty. */
struct host_device *host_device_named(const struct model *model, const struct host *host,
				      const char *device);
struct host_device *host_device_of(const struct model *model, const struct connection *connection);
/* The path is a modify_qp or create_ah. Gives its GID or "LID 7", interned; "" if it has none. */
const char *path_destination(const struct event *path);
/* The devices that have the address, or NULL. Only a GID like fe80::1 has several. */
const GPtrArray *devices_at(const struct model *model, const char *address);
bool path_leads_to(const struct model *model, const struct event *path,
		   const struct connection *end);
/* The connection at the path's end that had this number when `from` used it; or NULL. */
struct connection *connection_at(const struct model *model, const struct connection *from,
				 const struct event *path, int64_t number,
				 const struct event *when);
/* False only if one clock shows that one was gone before the other was made. */
bool lives_overlap(const struct model *model, const struct connection *a,
		   const struct connection *b);

static inline bool same_psn(int64_t a, int64_t b)
{
	return !((a ^ b) & 0xffffff);
}

#endif
