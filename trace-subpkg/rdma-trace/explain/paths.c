// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Packets that go to the wrong place: gid-unreachable, and peer-qp-missing for a wrong number. */
#include <string.h>

#include "families.h"

/* rxe numbers its QPs in sequence, so a peer's on the same device is rarely further off. */
#define NEARBY_NUMBERS 8

#define GID_FIX                                                                                  \
	"Choose at each end a GID index of the same type and address family, on a network that " \
	"reaches the other (`ibv_devinfo -v` lists them), and send the peer that very GID."
#define NUMBER_FIX                                                                       \
	"Set dest_qp_num to the peer's qp_num, and check how the two ends exchange it: " \
	"its byte order, and which QP it is from."

static const char *family(const char *gid)
{
	if (g_str_has_prefix(gid, "::ffff:"))
		return "IPv4";
	return g_str_has_prefix(gid, "fe80:") ? "link-local IPv6" : "IPv6";
}

static bool is_ipv4(const char *gid)
{
	return !strcmp(family(gid), "IPv4");
}

/* What shows in one path alone. */
struct finding *check_own_gid(struct inquiry *q, const struct event *path, const char *who)
{
	const char *source = TEXT(path, sgid), *destination = TEXT(path, dgid);

	if (!strcmp(destination, "::"))
		return add_finding(
			q, GID_UNREACHABLE, path,
			say(q, "%s has a destination GID of all zeros", who),
			"Send the peer's GID along with its QP number, and put it in grh.dgid.");
	if (*source && *destination && is_ipv4(source) != is_ipv4(destination))
		return add_finding(q, GID_UNREACHABLE, path,
				   say(q,
				       "%s sends from GID index %" PRId64
				       ", the %s address %s, which cannot "
				       "reach the %s address %s",
				       who, NUMBER(path, sgid_index), family(source), source,
				       family(destination), destination),
				   GID_FIX);
	return NULL;
}

static const char *own_address(struct inquiry *q, const struct connection *connection)
{
	const struct event *port = device_port(object_device(q->model, &connection->qp->object),
					       attributes(connection)->port_num, RDMA_ABSENT);

	if (*attributes(connection)->sgid)
		return attributes(connection)->sgid;
	return NUMBER(port, lid) > 0 ? say(q, "LID %" PRId64, NUMBER(port, lid)) :
				       "another address";
}

static struct finding *wrong_address(struct inquiry *q, const struct connection *from,
				     const struct connection *to)
{
	const char *destination = path_destination(from->attributes);

	return cite(add_finding(q, GID_UNREACHABLE, from->ready,
				say(q, "QP %u sends to %s, but its peer, %s, is at %s",
				    from->qp->number, *destination ? destination : "no address",
				    qp_name(q, to, from), own_address(q, to)),
				*attributes(from)->sgid ?
					GID_FIX :
					"Set ah_attr.dlid to the LID of the peer's port."),
		    to->ready);
}

/* `from` was meant to name `to`. */
static struct finding *misdirected(struct inquiry *q, const struct connection *from,
				   const struct connection *to, const char *why)
{
	if (!from->ready)
		return NULL;
	if (attributes(from)->dest_qp_num == to->qp->number)
		return wrong_address(q, from, to);
	return cite(
		add_finding(q, PEER_QP_MISSING, from->ready,
			    say(q, "QP %u sends to QP %" PRId64 ", but %s is %s", from->qp->number,
				attributes(from)->dest_qp_num, why, qp_name(q, to, from)),
			    NUMBER_FIX),
		to->ready ?: to->qp->object.made);
}

static struct finding *check_pair(struct trouble *t)
{
	const struct connection *ends[] = { t->sender, t->sender->peer, t->sender };
	const struct rdma_core_verbs_modify_qp *a = attributes(ends[0]), *b = attributes(ends[1]);
	struct inquiry *q = t->q;

	for (int i = 0; i < 2; i++) {
		const char *named = attributes(ends[i])->dgid,
			   *used = attributes(ends[i + 1])->sgid;

		/* The peer takes packets only at the GID that it sends from. */
		if (ends[i]->ready && *named && *used && strcmp(named, used) != 0)
			return wrong_address(q, ends[i], ends[i + 1]);
	}
	if (t->sender->ready && a->sgid_type != b->sgid_type && a->sgid_type >= 0 &&
	    b->sgid_type >= 0)
		return cite(
			add_finding(
				q, GID_UNREACHABLE, t->sender->ready,
				say(q,
				    "QP %u uses a GID of type %s, but its peer, %s, one of type %s",
				    t->sender->qp->number,
				    label_of(q, ends[0]->attributes, "sgid_type"),
				    qp_name(q, ends[1], ends[0]),
				    label_of(q, ends[1]->attributes, "sgid_type")),
				GID_FIX),
			ends[1]->ready);
	rule_out(t, "a wrong GID or QP number");
	return NULL;
}

static struct finding *check_target(struct trouble *t)
{
	const struct connection *sender = t->sender, *target = sender->target;
	struct inquiry *q = t->q;

	if (!target->ready || !lives_overlap(q->model, sender, target))
		return peer_not_ready(q, sender, target);
	if (!target->peer)
		return misdirected(q, target, sender, "the QP that sends to it");
	return cite(add_finding(q, PEER_QP_MISSING, sender->ready,
				say(q, "QP %u sends to %s, which is connected to %s instead",
				    sender->qp->number, qp_name(q, target, sender),
				    qp_name(q, target->peer, sender)),
				NUMBER_FIX),
		    target->ready);
}

/* Whether the sender names memory that the other's process registered. */
static bool uses_memory_of(struct inquiry *q, const struct connection *sender,
			   const struct connection *other)
{
	int64_t rkey = NUMBER(sender->first_send, rkey);
	uint64_t addr = NUMBER(sender->first_send, remote_addr);
	const GPtrArray *grants =
		rkey > 0 ? g_hash_table_lookup(q->grants, GUINT_TO_POINTER(rkey)) : NULL;

	for (guint i = 0; grants && i < grants->len; i++) {
		const struct grant *grant = grants->pdata[i];

		if (grant->owner->process == other->qp->object.process && grant->length > 0 &&
		    addr - grant->start < (uint64_t)grant->length)
			return true;
	}
	return false;
}

/* Unsigned, because a damaged trace may hold any number. */
static uint64_t missed_by(const struct connection *from, const struct connection *to)
{
	return (uint64_t)attributes(from)->dest_qp_num - to->qp->number;
}

/* Both ends may be wrong in the same way, so that neither names the other. */
static bool seem_meant_for_each_other(struct inquiry *q, const struct connection *sender,
				      const struct connection *other)
{
	const struct rdma_core_verbs_modify_qp *a = attributes(sender), *b = attributes(other);
	bool crossed = same_psn(a->sq_psn, b->rq_psn) && same_psn(a->rq_psn, b->sq_psn);
	bool spare = !other->ready && other->qp->object.process == sender->qp->object.process;
	bool likely = spare || uses_memory_of(q, sender, other);

	if (other == sender)
		return a->dest_qp_num == sender->qp->number && likely;
	if (other->peer || other->acknowledged || other->received ||
	    other->qp->type != sender->qp->type || !lives_overlap(q->model, sender, other))
		return false;
	if (a->dest_qp_num == other->qp->number && b->dest_qp_num == sender->qp->number)
		return true;
	if (!path_leads_to(q->model, sender->attributes, other))
		return a->dest_qp_num == other->qp->number && likely;
	if (likely)
		return true;
	return other->ready && crossed && path_leads_to(q->model, other->attributes, sender) &&
	       (other->qp->object.process != sender->qp->object.process || a->sq_psn != a->rq_psn ||
		missed_by(sender, other) == missed_by(other, sender));
}

static bool is_far_from_all(struct inquiry *q, const struct connection *sender)
{
	const struct device *device = object_device(q->model, &sender->qp->object);
	const struct host_device *station = host_device_of(q->model, sender);
	int64_t number = attributes(sender)->dest_qp_num;

	if (!device || !strstr(TEXT(device->object.made, provider), "rxe") ||
	    !path_leads_to(q->model, sender->attributes, sender))
		return false;
	/* No program is given such a number. */
	if (number < 16 || number > UINT32_MAX)
		return true;
	for (int64_t near = MAX(number - NEARBY_NUMBERS, 0); near < number + NEARBY_NUMBERS; near++)
		if (g_hash_table_contains(station->connections, GUINT_TO_POINTER(near)))
			return false;
	return true;
}

/* No traced QP is the one named. It may be untraced, so more than that is needed. */
static struct finding *check_stranger(struct trouble *t)
{
	const struct connection *sender = t->sender;
	struct inquiry *q = t->q;

	for (guint i = 0, count = qps_to_search(q); i < count; i++) {
		const struct connection *other = AS(qp, q->model->qps->pdata[i])->connection;

		if (seem_meant_for_each_other(q, sender, other))
			return misdirected(q, sender, other,
					   "no traced QP has that number, and its counterpart");
	}
	if (!is_far_from_all(q, sender))
		return NULL;
	return cite(
		add_finding(q, PEER_QP_MISSING, sender->ready,
			    say(q,
				"QP %u gets no answer from QP %" PRId64
				" on its own device, %s: no traced QP "
				"has that number or one near it, though an untraced process might",
				sender->qp->number, attributes(sender)->dest_qp_num,
				sender->qp->device),
			    NUMBER_FIX),
		sender->qp->object.made);
}

static struct finding *check_port(struct inquiry *q, const struct connection *connection)
{
	const struct device *device = object_device(q->model, &connection->qp->object);
	const struct event *error = device ? device->object.error : NULL;
	const struct event *port =
		device_port(device, attributes(connection)->port_num, RDMA_ABSENT);

	if (NUMBER(error, event_type) != IBV_EVENT_PORT_ERR)
		error = !connection->acknowledged && port &&
					VERBS(port, port)->state != IBV_PORT_ACTIVE ?
				port :
				NULL;
	if (!error)
		return NULL;
	return add_finding(
		q, GID_UNREACHABLE, error,
		say(q, "port %" PRId64 " of %s, which QP %u uses, %s", NUMBER(error, port_num),
		    connection->qp->device, connection->qp->number,
		    error == port ? "was not active when the device was opened" : "went down"),
		"Check the link, and on InfiniBand the subnet manager; `rdma link` shows each port's state.");
}

struct finding *check_addresses(struct trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	bool reliable = sender->qp->type != IBV_QPT_UC, waited = t->completion || sender->awaited;
	struct inquiry *q = t->q;
	struct finding *finding = NULL;

	if (t->completion)
		finding = check_port(q, sender) ?: peer ? check_port(q, peer) : NULL;
	if (finding || !sender->ready || sender->received)
		return finding;
	if (reliable && sender->acknowledged) {
		rule_out(t, "a wrong address (earlier requests succeeded)");
		return NULL;
	}
	finding = check_own_gid(q, sender->ready, say(q, "QP %u", sender->qp->number));
	if (finding)
		return finding;
	if (peer)
		return waited && !peer->received ? check_pair(t) : NULL;
	if (sender->unmatched_sender)
		return misdirected(q, sender, sender->unmatched_sender,
				   "the QP that is connected to it");
	if (sender->target)
		return check_target(t);
	return waited || !reliable ? check_stranger(t) : NULL;
}
