/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The ports' counters in a recording's notes. They count for all users of a port. */
#ifndef RDMA_TRACE_MODEL_COUNTERS_H
#define RDMA_TRACE_MODEL_COUNTERS_H

#include "ctf/notes.h"
#include "model.h"

/* The entry of a port, and of the one that a connection uses; or NULL. */
const struct noted_port *port_in_notes(const struct source *source, const char *device,
				       int64_t number);
const struct noted_port *noted_port(const struct connection *connection);
/* By how much the counters of that kind rose, or RDMA_ABSENT. port may be NULL. */
int64_t port_count(const struct noted_port *port, enum counter_kind kind);
/* Whether it was not active when the recording or the dump ended. */
bool ended_inactive(const struct noted_port *port);

static inline int64_t rnr_retries(const struct noted_port *port)
{
	return port_count(port, COUNTER_RNR);
}

static inline int64_t time_outs(const struct noted_port *port)
{
	return port_count(port, COUNTER_TIME_OUTS);
}

#endif
