/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The ports' counters in a recording's notes. They count for all users of a port. */
#ifndef RDMA_TRACE_EXPLAIN_COUNTERS_H
#define RDMA_TRACE_EXPLAIN_COUNTERS_H

#include "ctf/notes.h"
#include "model/model.h"

/* The entry of a port, and of the one that a connection uses; or NULL. */
const struct noted_port *port_in_notes(const struct source *source, const char *device,
				       int64_t number);
const struct noted_port *noted_port(const struct connection *connection);
/* How often the port sent again for each reason, or RDMA_ABSENT. port may be NULL. */
int64_t rnr_retries(const struct noted_port *port);
int64_t time_outs(const struct noted_port *port);
/* Whether it was not active when the recording ended, and how often its link went down. */
bool ended_inactive(const struct noted_port *port);
int64_t link_failures(const struct noted_port *port);

#endif
