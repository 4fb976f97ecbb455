// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The two ends disagree: psn-mismatch, mtu-mismatch. */
#include "families.h"

/* A sender that is behind gets its packets acknowledged as repeats, so no error need show. */
struct finding *check_psn(struct trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	struct inquiry *q = t->q;
	int64_t sent, expected;

	if (!peer || !sender->sending || sender->qp->type == IBV_QPT_UC)
		return NULL;
	sent = attributes(sender)->sq_psn;
	expected = attributes(peer)->rq_psn;
	if (sent == RDMA_ABSENT || expected == RDMA_ABSENT)
		return NULL;
	if (same_psn(sent, expected)) {
		rule_out(t, "different packet sequence numbers");
		return NULL;
	}
	return cite(add_finding(q, PSN_MISMATCH, sender->sending,
				say(q,
				    "QP %u numbers its packets from %" PRId64
				    " (sq_psn), but its peer, %s, "
				    "expects %" PRId64 " (rq_psn) and does not carry them out",
				    sender->qp->number, sent & 0xffffff, qp_name(q, peer, sender),
				    expected & 0xffffff),
				"Set each end's rq_psn to the other end's sq_psn."),
		    peer->ready);
}

static int mtu_bytes(int32_t mtu)
{
	return mtu >= IBV_MTU_256 && mtu <= IBV_MTU_4096 ? 128 << mtu : 0;
}

/* Messages that fit in one packet of either size get through. Old rxe lets larger sends pass too. */
static bool matters(const struct trouble *t, int smaller)
{
	const struct connection *sender = t->sender;

	if (!sender->largest_send)
		return t->completion;
	/* An earlier message may have put the ends' packet numbers out of step. */
	return VERBS(sender->largest_send, post_send)->length > smaller;
}

static struct finding *check_port_mtu(struct trouble *t, const struct connection *end)
{
	const struct event *port = device_port(object_device(t->q->model, &end->qp->object),
					       attributes(end)->port_num, RDMA_ABSENT);
	int path = mtu_bytes(attributes(t->sender)->path_mtu);
	int active = mtu_bytes(NUMBER(port, active_mtu));

	if (!active || path <= active || !matters(t, active) ||
	    (!t->completion && !(t->sender->awaited &&
				 time_waited(t->q, t->sender, t->sender->awaited) >= LONG_WAIT)))
		return NULL;
	return cite(
		add_finding(
			t->q, MTU_MISMATCH, t->sender->ready,
			say(t->q,
			    "QP %u has a path MTU of %d bytes, but the port of %s carries only %d",
			    t->sender->qp->number, path, qp_name(t->q, end, t->sender), active),
			say(t->q,
			    "Set path_mtu to IBV_MTU_%d at both ends, or raise the network's MTU.",
			    active)),
		port);
}

struct finding *check_mtu(struct trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	int ours = mtu_bytes(attributes(sender)->path_mtu);
	int theirs = peer ? mtu_bytes(attributes(peer)->path_mtu) : 0;
	struct inquiry *q = t->q;

	if (!sender->ready || !ours)
		return NULL;
	if (theirs && ours != theirs && matters(t, MIN(ours, theirs))) {
		const struct finding *twin = g_hash_table_lookup(q->by_culprit, peer->ready);

		return cite(
			add_finding(
				q, MTU_MISMATCH,
				twin && twin->cause == MTU_MISMATCH ? peer->ready : sender->ready,
				say(q,
				    "QP %u has a path MTU of %d bytes, but its peer, %s, has %d, so "
				    "messages over %d bytes arrive in packets of the wrong size",
				    sender->qp->number, ours, qp_name(q, peer, sender), theirs,
				    MIN(ours, theirs)),
				"Give both ends the same path_mtu, no larger than either port's active_mtu."),
			peer->ready);
	}
	if (theirs)
		rule_out(t, "different MTUs");
	return check_port_mtu(t, sender) ?: peer ? check_port_mtu(t, peer) : NULL;
}
