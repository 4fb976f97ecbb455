// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Datagrams are dropped without an error, and healthy programs lose some. So a
 * fault is named only where the destination never received anything.
 */
#include "explain/checks.h"

#define MULTICAST_QPN 0xffffff
/* With this bit, the sender's own Q_Key is used instead. */
#define OWN_QKEY 0x80000000
/* How many idle receivers are tried, around the time of the send. */
#define NEAR_RECEIVERS 64

struct finding *handle_in_other_pd(struct send_trouble *t, const struct destination *to)
{
	const struct event *made = t->sender->qp->object.made;

	if (!t->completion || !pds_differ(t->q, NUMBER(made, pd), NUMBER(to->path, pd)))
		return NULL;
	return cite(
		found(to->first, "{0} sends with an address handle of another protection domain",
		      "Create the address handle in the QP's protection domain.", QP(t->sender)),
		made);
}

struct finding *datagram_over_mtu(struct send_trouble *t, const struct destination *to)
{
	const struct event *port = port_of(t->q, t->sender);
	bool by_msg_sz = t->sender->qp->provider->max_msg_sz_is_mtu;
	int64_t mtu = by_msg_sz ? NUMBER(port, max_msg_sz) : mtu_bytes(NUMBER(port, active_mtu));
	int64_t length = NUMBER(to->largest, length);

	if (mtu <= 0 || length <= mtu || t->sender->qp->type != IBV_QPT_UD)
		return NULL;
	return cite(found(to->largest, "{0} sends a datagram of {1}, but its port carries only {2}",
			  "Keep each datagram within the port's {3}.", QP(t->sender), BYTES(length),
			  INT(mtu), STR(by_msg_sz ? "max_msg_sz" : "active_mtu")),
		    port);
}

static const struct connection *starved_target(const struct send_trouble *t,
					       const struct destination *to)
{
	const struct connection *target = datagram_target(t->q, t->sender, to);

	return target && got_no_datagram(target) ? target : NULL;
}

static bool was_there(const struct send_trouble *t, const struct connection *target,
		      const struct destination *to)
{
	return target->ready &&
	       !known_before(object_end(t->q->model, &target->qp->object), to->first);
}

struct finding *datagram_qp_unfit(struct send_trouble *t, const struct destination *to)
{
	const struct connection *target = starved_target(t, to);
	int64_t qkey = NUMBER(to->first, remote_qkey);

	if (!target)
		return NULL;
	if (!was_there(t, target, to))
		return target_not_ready(t, target);
	if (qkey & OWN_QKEY)
		qkey = attributes(t->sender)->qkey;
	if (qkey < 0 || attributes(target)->qkey < 0 || qkey == attributes(target)->qkey)
		return NULL;
	return cite(
		found_variant(
			1, to->first,
			"{0} sends datagrams with Q_Key {1} to {2}, which takes only those with {3}",
			"Set remote_qkey to the qkey of the destination QP.", QP(t->sender),
			HEX(qkey), QP(target), HEX(attributes(target)->qkey)),
		target->initialised);
}

struct finding *datagram_no_receive(struct send_trouble *t, const struct destination *to)
{
	const struct connection *target = starved_target(t, to);

	if (!target || !was_there(t, target, to) || target->receives || target->qp->srq ||
	    !source_has_all(target->qp->object.source, EV(post_recv)))
		return NULL;
	return cite(found(to->first,
			  "{0} sent {1} to {2}, which never posted a receive, so each was dropped",
			  "Post receives before the peer may send: a datagram is not sent again.",
			  QP(t->sender), COUNT(to->count, "datagram"), QP(target)),
		    target->ready);
}

/* No QP has both the address and the number, and a QP that has one of them gets nothing. */
static struct finding *missed(struct send_trouble *t, const struct destination *to,
			      const GPtrArray *idle, const char *fix)
{
	struct indexes near = items_near(idle, connection_time, to->first->time, NEAR_RECEIVERS);
	int64_t number = NUMBER(to->first, remote_qpn);

	if (t->sender->received || t->sender->qp->type != IBV_QPT_UD || number == MULTICAST_QPN ||
	    datagram_target(t->q, t->sender, to))
		return NULL;
	for (guint i = near.begin; i < near.end; i++) {
		const struct connection *other = idle->pdata[i];

		if (other != t->sender && lives_overlap(t->q->model, t->sender, other))
			return cite(
				found(to->first,
				      "{0} sends datagrams to QP {1} at {2}, which no traced process has, "
				      "while {3} waits for some and gets none",
				      fix, QP(t->sender), INT(number),
				      STR(path_destination(to->path)), QP(other)),
				other->ready);
	}
	return NULL;
}

struct finding *datagram_wrong_number(struct send_trouble *t, const struct destination *to)
{
	const GPtrArray *devices = devices_at(t->q->model, path_destination(to->path));
	struct finding *finding = NULL;

	for (guint i = 0; !finding && devices && i < devices->len; i++)
		finding = missed(
			t, to,
			indexed(t->q, IDLE_RECEIVERS_ON_DEVICE, (uintptr_t)devices->pdata[i], 0),
			"Set remote_qpn to the destination's qp_num.");
	return finding;
}

struct finding *datagram_wrong_address(struct send_trouble *t, const struct destination *to)
{
	return missed(t, to,
		      indexed(t->q, IDLE_RECEIVERS_WITH_NUMBER, NUMBER(to->first, remote_qpn), 0),
		      "Make the address handle from the GID or LID of the destination's port.");
}
