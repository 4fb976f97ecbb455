// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The two ends disagree: psn-mismatch, mtu-mismatch, and gid-unreachable for two partitions. */
#include "explain/checks.h"

/* The bit of a partition key that lets a port talk to the limited members too. */
#define FULL_MEMBER 0x8000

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
	if (t->trigger == ON_STUCK && largest_suspect(t) >= 0)
		return largest_suspect(t) > smaller;
	if (!t->sender->largest_send)
		return t->completion || t->trigger & (ON_STUCK | ON_DEAD_QP);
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
	    (!t->completion && t->trigger != ON_DEAD_QP && !is_retried_in_vain(t) &&
	     !(silence_of(t).is_sure && silence_of(t).waited >= LONG_WAIT)))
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

/* RDMA_ABSENT if the notes lack its port's table, or the index lies beyond what was read. */
static int64_t pkey_of(const struct connection *end)
{
	const struct noted_port *port = end ? noted_port(end) : NULL;
	int32_t index = end ? attributes(end)->pkey_index : RDMA_ABSENT;

	return port && index >= 0 && (guint)index < port->pkeys->len ?
		       (int64_t)(GPOINTER_TO_UINT(port->pkeys->pdata[index]) & 0xffff) :
		       RDMA_ABSENT;
}

struct finding *partitions_differ(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	int64_t ours = pkey_of(sender), theirs = pkey_of(peer);
	bool is_same = !((ours ^ theirs) & ~FULL_MEMBER);
	const struct finding *earlier;

	if (!peer || ours < 0 || theirs < 0 || (is_same && (ours | theirs) & FULL_MEMBER) ||
	    sender->acknowledged || sender->received || !sender->ready || !peer->ready ||
	    (!t->completion && !silence_of(t).event))
		return NULL;
	earlier = g_hash_table_lookup(t->q->by_culprit, peer->ready);
	return cite(
		found(earlier && earlier->cause == GID_UNREACHABLE ? peer->ready : sender->ready,
		      "{0} has the partition key {1}, at pkey_index {2}, and its peer, {3}, has {4}, at {5}: {6}",
		      "Choose at each end the index that holds the job's key: see /sys/class/infiniband/*/ports/*/pkeys. NCCL takes it from NCCL_IB_PKEY.",
		      QP(sender), HEX(ours), INT(attributes(sender)->pkey_index), QP(peer),
		      HEX(theirs), INT(attributes(peer)->pkey_index),
		      PHRASE(is_same ? "two limited members cannot reach each other" :
				       "ports drop the packets of another partition")),
		peer->ready);
}
