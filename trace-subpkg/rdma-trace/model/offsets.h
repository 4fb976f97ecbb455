/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * How far the hosts' clocks are apart. No message arrives before it is sent, so the
 * quickest one in each direction bounds the difference from one side.
 */
#ifndef RDMA_TRACE_MODEL_OFFSETS_H
#define RDMA_TRACE_MODEL_OFFSETS_H

#include "model.h"

struct offset_bound {
	const struct host *from, *to;
	/* When `from` read `time`, `to` was this far ahead, less the quickest message's latency. */
	int64_t ahead, time;
	/*
	 * A post is timed when its call returns, and the message may have arrived by then.
	 * So the sure bound counts from the poll before the post.
	 */
	int64_t at_most;
};

/* Whether the Nth message of the sender is known to be the Nth that its peer received. */
bool messages_match(const struct connection *sender);
/* Needs the join. */
void offsets_find(struct model *model);
/* NULL if no message went that way. */
const struct offset_bound *offset_bound(const struct model *model, const struct host *from,
					const struct host *to);
/* How far `to` was ahead, given both directions. Clocks that drift have had each offset between. */
struct offset_range {
	int64_t least, most;
} offset_range(const struct offset_bound *there, const struct offset_bound *back);
/* The earliest that a time of `to` can be by the clock of `from`, or RDMA_ABSENT. */
int64_t earliest_at(const struct model *model, const struct host *from, const struct host *to,
		    int64_t time);
/* By the host's index: the least to add to its times, so that no message arrives before it is sent. */
int64_t *offsets_shifts(const struct model *model, guint hosts);

#endif
