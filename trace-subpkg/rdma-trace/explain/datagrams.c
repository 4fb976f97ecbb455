// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Datagrams are dropped without an error, and healthy programs lose some. So a
 * fault is named only where the destination never received anything.
 */
#include "families.h"

#define MULTICAST_QPN 0xffffff
/* With this bit, the sender's own Q_Key is used instead. */
#define OWN_QKEY 0x80000000

static struct connection *target_of(struct inquiry *q, const struct connection *sender,
				    const struct destination *destination)
{
	return connection_at(q->model, sender, destination->path,
			     VERBS(destination->first, post_send)->remote_qpn);
}

const struct event *largest_datagram_to(struct inquiry *q, const struct connection *receiver)
{
	const struct event *largest = NULL;

	for (guint i = 0, count = qps_to_search(q); i < count; i++) {
		const struct connection *sender = AS(qp, q->model->qps->pdata[i])->connection;
		GHashTableIter iterator;
		void *value;

		if (!sender->destinations)
			continue;
		g_hash_table_iter_init(&iterator, sender->destinations);
		while (g_hash_table_iter_next(&iterator, NULL, &value)) {
			const struct destination *destination = value;

			if (target_of(q, sender, destination) == receiver &&
			    NUMBER(destination->largest, length) > NUMBER(largest, length))
				largest = destination->largest;
		}
	}
	return largest;
}

static bool got_nothing(const struct connection *receiver)
{
	const struct qp *qp = receiver->qp;

	return qp->type == IBV_QPT_UD && !receiver->received &&
	       !receiver->failed[RECV].completion && created_in_trace(&qp->object) &&
	       source_has_all(qp->object.source, EV(completion));
}

static struct finding *check_target(struct inquiry *q, const struct connection *sender,
				    const struct destination *destination,
				    const struct connection *target)
{
	const struct event *post = destination->first;
	int64_t qkey = VERBS(post, post_send)->remote_qkey, expected = attributes(target)->qkey;

	if (!target->ready || known_before(object_end(q->model, &target->qp->object), post))
		return peer_not_ready(q, sender, target);
	if (qkey & OWN_QKEY)
		qkey = attributes(sender)->qkey;
	if (qkey >= 0 && expected >= 0 && qkey != expected)
		return cite(add_finding(q, PEER_QP_MISSING, post,
					say(q,
					    "QP %u sends datagrams with Q_Key %#" PRIx64
					    " to %s, which takes only "
					    "those with %#" PRIx64,
					    sender->qp->number, qkey, qp_name(q, target, sender),
					    expected),
					"Set remote_qkey to the qkey of the destination QP."),
			    target->initialised);
	if (target->receives || target->qp->srq ||
	    !source_has_all(target->qp->object.source, EV(post_recv)))
		return NULL;
	return cite(
		add_finding(
			q, RECEIVER_NOT_READY, post,
			say(q,
			    "QP %u sent %s to %s, which never posted a receive, so each was dropped",
			    sender->qp->number, counted(q, destination->count, "datagram"),
			    qp_name(q, target, sender)),
			"Post receives before the peer may send: a datagram is not sent again."),
		target->ready);
}

/* Where the search was not made, assume that it is. */
static bool is_addressed(struct inquiry *q, const struct connection *receiver)
{
	return largest_datagram_to(q, receiver) || !qps_to_search(q);
}

/* Nobody has that address and number, while a QP that has one of them waits in vain. */
static struct finding *check_stranger(struct inquiry *q, const struct connection *sender,
				      const struct destination *destination)
{
	int32_t number = VERBS(destination->first, post_send)->remote_qpn;

	for (guint i = 0, count = sender->received ? 0 : qps_to_search(q); i < count; i++) {
		const struct connection *other = AS(qp, q->model->qps->pdata[i])->connection;
		bool there = path_leads_to(q->model, destination->path, other);

		if (other == sender || !got_nothing(other) || !other->receives ||
		    (!there && other->qp->number != (uint32_t)number) || is_addressed(q, other))
			continue;
		return cite(
			add_finding(
				q, there ? PEER_QP_MISSING : GID_UNREACHABLE, destination->first,
				say(q,
				    "QP %u sends datagrams to QP %d at %s, which no traced process has, "
				    "while %s waits for some and gets none",
				    sender->qp->number, number, path_destination(destination->path),
				    qp_name(q, other, sender)),
				there ? "Set remote_qpn to the destination's qp_num." :
					"Make the address handle from the GID or LID of the destination's port."),
			other->ready);
	}
	return NULL;
}

static struct finding *check_size(struct inquiry *q, const struct connection *sender,
				  const struct destination *destination)
{
	const struct event *port = device_port(object_device(q->model, &sender->qp->object),
					       attributes(sender)->port_num, RDMA_ABSENT);
	int64_t mtu = NUMBER(port, active_mtu), length = NUMBER(destination->largest, length);

	if (mtu < IBV_MTU_256 || mtu > IBV_MTU_4096 || length <= 128 << mtu ||
	    sender->qp->type != IBV_QPT_UD)
		return NULL;
	return cite(add_finding(q, MTU_MISMATCH, destination->largest,
				say(q, "QP %u sends a datagram of %s, but its port carries only %d",
				    sender->qp->number, counted(q, length, "byte"), 128 << mtu),
				"Keep each datagram within the port's active_mtu."),
		    port);
}

static struct finding *check_handle(struct inquiry *q, const struct connection *sender,
				    const struct destination *destination)
{
	int64_t ours = NUMBER(sender->qp->object.made, pd), its = NUMBER(destination->path, pd);

	if (!sender->failed[SEND].completion || ours <= 0 || its <= 0 || same_pd(q, ours, its))
		return NULL;
	return cite(
		add_finding(q, WRONG_PD, destination->first,
			    say(q,
				"QP %u sends with an address handle of another protection domain",
				sender->qp->number),
			    "Create the address handle in the QP's protection domain."),
		sender->qp->object.made);
}

struct finding *check_datagrams(struct inquiry *q, const struct connection *sender)
{
	struct finding *finding = NULL;
	GHashTableIter iterator;
	void *value;

	if (!sender->destinations)
		return NULL;
	g_hash_table_iter_init(&iterator, sender->destinations);
	while (!finding && g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct destination *destination = value;
		const struct connection *target = target_of(q, sender, destination);

		finding =
			check_handle(q, sender, destination) ?: check_size(q, sender, destination);
		if (!finding && target && got_nothing(target))
			finding = check_target(q, sender, destination, target);
		if (!finding && !target &&
		    VERBS(destination->first, post_send)->remote_qpn != MULTICAST_QPN)
			finding = check_stranger(q, sender, destination);
		if (finding)
			cite(finding, destination->path);
	}
	return finding;
}
