// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The two ends disagree: psn-mismatch, mtu-mismatch. */
#include "explain/checks.h"

/* A sender that is behind gets its packets acknowledged as repeats, so no error need show. */
struct finding *psns_differ(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	int64_t sent, expected;

	if (!peer || !sender->sending || sender->qp->type == IBV_QPT_UC || uses_iwarp(t->q, sender))
		return NULL;
	sent = attributes(sender)->sq_psn;
	expected = attributes(peer)->rq_psn;
	if (sent == RDMA_ABSENT || expected == RDMA_ABSENT)
		return NULL;
	if (same_psn(sent, expected)) {
		t->ruled_out |= OUT_PSN;
		return NULL;
	}
	return cite(
		found(sender->sending,
		      "{0} numbers its packets from {1} (sq_psn), but its peer, {2}, expects {3} "
		      "(rq_psn) and does not carry them out",
		      "Set each end's rq_psn to the other end's sq_psn.", QP(sender),
		      INT(sent & 0xffffff), QP(peer), INT(expected & 0xffffff)),
		peer->ready);
}

/* Messages that fit in one packet of either size get through. Old rxe lets larger sends pass too. */
static bool matters(const struct send_trouble *t, int smaller)
{
	if (!t->sender->largest_send)
		return t->completion;
	/* An earlier message may have put the ends' packet numbers out of step. */
	return NUMBER(t->sender->largest_send, length) > smaller;
}

/* 0 if it is not known. */
static int path_mtu(const struct connection *end)
{
	return end ? mtu_bytes(attributes(end)->path_mtu) : 0;
}

struct finding *path_mtus_differ(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender ? sender->peer : NULL;
	int ours = path_mtu(sender), theirs = path_mtu(peer);
	const struct finding *earlier;

	if (!peer || !ours || !theirs || !sender->ready)
		return NULL;
	if (ours == theirs || !matters(t, MIN(ours, theirs))) {
		t->ruled_out |= OUT_MTU;
		return NULL;
	}
	/* Both ends may fail by it. With one culprit they make one finding. */
	earlier = g_hash_table_lookup(t->q->by_culprit, peer->ready);
	return cite(
		found(earlier && earlier->cause == MTU_MISMATCH ? peer->ready : sender->ready,
		      "{0} has a path MTU of {1} bytes, but its peer, {2}, has {3}, so messages "
		      "over {4} bytes arrive in packets of the wrong size",
		      "Give both ends the same path_mtu, no larger than either port's active_mtu.",
		      QP(sender), INT(ours), QP(peer), INT(theirs), INT(MIN(ours, theirs))),
		peer->ready);
}

struct finding *path_mtu_over_port(struct send_trouble *t)
{
	const struct connection *sender = t->sender;
	const struct connection *ends[] = { sender, sender ? sender->peer : NULL };

	if (!sender || !sender->ready ||
	    (!t->completion &&
	     !(sender->awaited && time_waited(t->q, sender, sender->awaited) >= LONG_WAIT)))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(ends) && ends[i]; i++) {
		const struct event *port = port_of(t->q, ends[i]);
		int active = mtu_bytes(NUMBER(port, active_mtu));

		if (active && path_mtu(sender) > active && matters(t, active))
			return cite(
				found(sender->ready,
				      "{0} has a path MTU of {1} bytes, but the port of {2} carries only {3}",
				      "Set path_mtu to IBV_MTU_{3} at both ends, or raise the network's MTU.",
				      QP(sender), INT(path_mtu(sender)), QP(ends[i]), INT(active)),
				port);
	}
	return NULL;
}
