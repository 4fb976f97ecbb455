/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What `record --check` saw of buffers and mappings, joined between a connection's two ends. */
#ifndef RDMA_TRACE_MODEL_BUFFERS_H
#define RDMA_TRACE_MODEL_BUFFERS_H

#include "model.h"

/* What shows that a request raced with a change to its memory. */
enum proof {
	PROOF_NONE,
	/* It was still unfinished well after the change. */
	PROOF_UNFINISHED,
	/* The receiver polled other bytes than the sender had posted. */
	PROOF_WRONG_BYTES,
	/* A later read had replaced its bytes when it was polled. */
	PROOF_OVERWRITTEN,
};

/* The first of the like events from one place in a process, and their number. */
struct misuse {
	/* A buffer_changed, buffer_shared, stale_request, remote_access or check_limited. */
	const struct event *event;
	uint64_t count;
	enum proof proof;
	/* The rest may be NULL. */
	const struct connection *connection;
	/* The check_site events of the request, and of the one that it shared memory with. */
	const struct event *site, *other_site;
	/* The pages_lost event, and its region's registration. */
	const struct event *loss, *registration;
	/* For a remote_access: the connection's last one into that loss. */
	const struct event *last;
};

/* True if the event is one of the checks'. */
bool buffers_feed(struct model *model, const struct event *event);
/* After the join. */
void buffers_finish(struct model *model);
void buffers_free(struct buffers *buffers);

/* The event of each misuse, or NULL. */
const GPtrArray *misuse_events(const struct model *model);
const struct misuse *misuse_of(const struct model *model, const struct event *event);
/* A time at which the device did not yet have the request of a remote_access. */
int64_t access_begun(const struct event *access);

#endif
