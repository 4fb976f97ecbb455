/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The memory that a trouble's requests name, and the receives that its messages went to. */
#ifndef RDMA_TRACE_ACCESSES_H
#define RDMA_TRACE_ACCESSES_H

#include "trouble.h"

/* One stretch of memory that a request names by a key. */
struct access {
	const struct connection *poster, *holder;
	const struct request *request;
	/* The QP or SRQ whose protection domain the region must be in. */
	const struct object *user;
	bool remote;
	uint32_t key, needs;
	uint64_t addr, length;
	/* What the key stood for; NULL if the trace does not know it. */
	const struct grant *grant;
};

/* A message and its receive. Either is NULL if it is not in the trace. */
struct delivery {
	const struct connection *receiver;
	const struct request *receive;
	const struct event *message;
};

/* Sets t->accesses and t->deliveries. */
void gather_accesses(struct send_trouble *t);
/* The region or window of the holder's device that had the key at the post, or before; or NULL. */
const struct grant *find_grant(const struct send_trouble *t, const struct access *a,
			       const struct connection *holder, bool by_rkey);
/* The IBV_ACCESS_REMOTE_* flag that an operation needs, or 0. */
uint32_t remote_needs(int32_t opcode);

/* A process that is seen to work without verbs has the hooks that show the other keys. */
static inline bool may_have_untraced_keys(const struct connection *holder)
{
	return holder->qp->provider->has_untraced_keys && !owner_of(holder)->direct.is_used;
}

static inline bool grant_holds(const struct grant *grant, uint64_t addr)
{
	return grant->length >= 0 && addr - grant->start < (uint64_t)grant->length;
}

#endif
