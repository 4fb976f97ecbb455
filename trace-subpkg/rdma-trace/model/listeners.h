/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The CM's listeners, and the connection requests that did or did not reach them. */
#ifndef RDMA_TRACE_MODEL_LISTENERS_H
#define RDMA_TRACE_MODEL_LISTENERS_H

#include "model.h"

struct listener {
	struct process *process;
	const struct event *listen;
	/* When its id was destroyed, or 0. */
	int64_t closed;
};

/* The requests to one address that its listener never got, after its backlog had been full. */
struct overflow {
	const struct listener *listener;
	/* The connect of one that found the backlog full, and how long it went unanswered. */
	const struct event *example;
	int64_t waited;
	uint64_t dropped;
};

void listeners_feed(struct model *model, struct process *process, const struct event *event);
/* Needs the processes' lifetimes. */
void listeners_finish(struct model *model);
void listeners_free(struct listeners *listeners);

/* The example of each overflow, or NULL. */
const GPtrArray *dropped_requests(const struct model *model);
/* NULL if there was none at the address. */
const struct overflow *overflow_at(const struct model *model, const char *address);
/* One that had listened at the dst_addr of a CM event, and has closed or ended; or NULL. */
const struct listener *former_listener(const struct model *model, const struct event *event);

#endif
