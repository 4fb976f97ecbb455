// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Two hosts' clocks may differ by any amount, but they measure intervals alike.
 * So an event of the peer is placed by its distance from a moment of the
 * connection's set-up that both ends share.
 */
#include "model/offsets.h"
#include "trouble.h"

static int64_t placed(const struct connection *ours, const struct event *anchor,
		      const struct connection *peer, const struct event *event)
{
	if (event->source->host == ours->qp->object.source->host)
		return event_begun(event);
	if (!anchor || anchor->type->is_live || !peer->ready || peer->ready->type->is_live)
		return RDMA_ABSENT;
	return MAX(anchor->time + (event_begun(event) - peer->ready->time), 0);
}

/* The peer reached RTR after our QP was made, and got each message after we sent it. */
int64_t earliest_time(const struct inquiry *q, const struct connection *ours,
		      const struct connection *peer, const struct event *event)
{
	/* A DCT may have been ready for any time before. */
	return MAX(placed(ours, is_aimed_dci(ours) ? NULL : ours->qp->object.made, peer, event),
		   earliest_at(q->model, ours->qp->object.source->host, event->source->host,
			       event_begun(event)));
}

/* The two ends usually become ready at about the same time. */
int64_t likely_time(const struct connection *ours, const struct connection *peer,
		    const struct event *event)
{
	return placed(ours, ours->ready, peer, event);
}
