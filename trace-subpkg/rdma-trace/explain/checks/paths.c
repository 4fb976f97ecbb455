// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Packets that go to the wrong place: gid-unreachable, and peer-qp-missing for a wrong number. */
#include "explain/checks.h"
#include "explain/counterpart.h"

/* Where QPs are numbered in sequence, a peer on the same device is rarely further off. */
#define NEARBY_NUMBERS 8

#define GID_FIX                                                                                  \
	"Choose at each end a GID index of the same type and address family, on a network that " \
	"reaches the other (`ibv_devinfo -v` lists them), and send the peer that very GID."
#define NUMBER_FIX                                                                       \
	"Set dest_qp_num to the peer's qp_num, and check how the two ends exchange it: " \
	"its byte order, and which QP it is from."

static bool is_ipv4(const char *gid)
{
	return g_str_has_prefix(gid, "::ffff:");
}

static const char *family(const char *gid)
{
	if (is_ipv4(gid))
		return "IPv4";
	return g_str_has_prefix(gid, "fe80:") ? "link-local IPv6" : "IPv6";
}

/* The facts 0 and 1 of a finding about a modify_qp or create_ah. */
#define OWNER(path)                                                         \
	PHRASE(NUMBER(path, qp_num) >= 0 ? "QP {1}" : "an address handle"), \
		INT(NUMBER(path, qp_num))

/* Adds that the GID is nobody's. That is news only if another end than this one was recorded. */
static struct finding *if_nobodys(const struct inquiry *q, const struct event *path,
				  struct finding *finding)
{
	const char *gid = TEXT(path, dgid);

	if (!finding || !*gid || g_str_equal(gid, "::") || devices_at(q->model, gid) ||
	    (!q->several_processes && q->model->qps->len < 2))
		return finding;
	finding->more = "; no recorded port has that GID";
	finding->first_fix =
		"If the peer was recorded, that is not its GID: check that it fills in the one that it sends. ";
	return finding;
}

/* Faults that show in the path itself, without the peer. */
static struct finding *check_own_gid(const struct event *path)
{
	const char *source = TEXT(path, sgid), *destination = TEXT(path, dgid);

	if (g_str_equal(destination, "::"))
		return found_variant(
			1, path, "{0} has a destination GID of all zeros",
			"Send the peer's GID along with its QP number, and put it in grh.dgid.",
			OWNER(path));
	if (!*source || !*destination || is_ipv4(source) == is_ipv4(destination))
		return NULL;
	return found(
		path,
		"{0} sends from GID index {2}, the {3} address {4}, which cannot reach the {5} address {6}",
		GID_FIX, OWNER(path), INT(NUMBER(path, sgid_index)), STR(family(source)),
		STR(source), STR(family(destination)), STR(destination));
}

static const struct event *port_of_path(const struct event_trouble *t)
{
	return device_port(device_of(t->q, t->event), NUMBER(t->event, ah_port_num), RDMA_ABSENT);
}

struct finding *lacks_grh(struct event_trouble *t)
{
	const struct event *path = t->event, *port = port_of_path(t);

	if (NUMBER(path, is_global) || is_iwarp(limits_of(t->q, path)) ||
	    (port ? NUMBER(port, link_layer) != IBV_LINK_LAYER_ETHERNET : NUMBER(path, dlid) != 0))
		return NULL;
	return cite(
		found(path,
		      "{0} was given a path without a GRH, which a RoCE port such as that of {2} requires",
		      "Set is_global to 1, grh.dgid to the peer's GID, grh.sgid_index to one of the port's "
		      "GIDs and grh.hop_limit to 1 or more. Many tools take -g or -x for this.",
		      OWNER(path), STR(TEXT(path, dev))),
		port);
}

static bool has_grh(const struct event *path)
{
	return NUMBER(path, is_global) == 1 && NUMBER(path, ah_port_num);
}

/* A DCT's path has no destination. */
static bool is_on_driver_qp(const struct event_trouble *t)
{
	const struct qp *qp = model_object(t->q->model, NUMBER(t->event, qp), OBJECT_QP);

	return qp && qp->type == IBV_QPT_DRIVER;
}

/* UCX finds out whether a device has DC by trying to make a DCT ready. */
struct finding *is_dc_probe(struct event_trouble *t)
{
	return is_on_driver_qp(t) && NUMBER(t->event, qp_state) == IBV_QPS_RTR &&
			       NUMBER(t->event, attr_mask) & IBV_QP_AV &&
			       !was_fatal(t->q, t->event) ?
		       found(t->event, NULL, NULL) :
		       NULL;
}

struct finding *empty_gid_slot(struct event_trouble *t)
{
	const struct event *path = t->event;

	if (!has_grh(path) || *TEXT(path, sgid) ||
	    (!port_of_path(t) && NUMBER(path, error) != ENODATA))
		return NULL;
	return found(
		path, "{0} is to send from GID index {2}, where the port of {3} has no GID",
		"Choose an index that `ibv_devinfo -v` lists, of the same address family as the peer's GID.",
		OWNER(path), INT(NUMBER(path, sgid_index)), STR(TEXT(path, dev)));
}

struct finding *refused_gid(struct event_trouble *t)
{
	return has_grh(t->event) && !is_on_driver_qp(t) ?
		       if_nobodys(t->q, t->event, check_own_gid(t->event)) :
		       NULL;
}

struct finding *no_route_to_gid(struct event_trouble *t)
{
	const struct event *path = t->event;
	int error = NUMBER(path, error);
	struct finding *finding;

	if (!has_grh(path) ||
	    (error != ETIMEDOUT && error != ENETUNREACH && error != EHOSTUNREACH &&
	     error != EADDRNOTAVAIL && error != ENODEV && error != ENXIO))
		return NULL;
	finding = found(
		path,
		"{0} cannot reach {2} from GID index {3}, {4}: the kernel found no route or no neighbour",
		"Check the peer's GID, and choose the GID index of an interface from which `ping` reaches it.",
		OWNER(path), STR(TEXT(path, dgid)), INT(NUMBER(path, sgid_index)),
		STR(TEXT(path, sgid)));
	return if_nobodys(t->q, path, finding);
}

/* Whether the sender has one path, over which nothing is known to have passed. */
static bool path_in_doubt(struct send_trouble *t)
{
	const struct connection *sender = t->sender;

	if (!sender->ready || sender->received || !has_one_peer(sender) || sender->lacks_path ||
	    uses_iwarp(t->q, sender))
		return false;
	if (t->trigger == ON_UNRELIABLE || !sender->acknowledged)
		return true;
	t->ruled_out |= OUT_ADDRESS_WORKED;
	return false;
}

static bool waited(const struct send_trouble *t)
{
	return t->completion || t->sender->awaited || t->trigger == ON_STUCK;
}

struct finding *unusable_gid(struct send_trouble *t)
{
	return path_in_doubt(t) ?
		       if_nobodys(t->q, t->sender->ready, check_own_gid(t->sender->ready)) :
		       NULL;
}

static struct finding *misaddressed(const struct send_trouble *t, const struct connection *from,
				    const struct connection *to)
{
	const char *destination = path_destination(from->attributes), *gid = attributes(to)->sgid;
	int64_t lid = NUMBER(port_of(t->q, to), lid);

	return cite(
		found(from->ready, "{0} sends to {1}, but its peer, {2}, is at {3}",
		      *attributes(from)->sgid ? GID_FIX :
						"Set ah_attr.dlid to the LID of the peer's port.",
		      QP(from), STR(*destination ? destination : "no address"), QP(to),
		      *gid ? STR(gid) : PHRASE(lid > 0 ? "LID {4}" : "another address"), INT(lid)),
		to->ready);
}

struct finding *peers_gids_differ(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	const struct connection *ends[] = { sender, peer, sender };
	int32_t ours, theirs;

	if (!path_in_doubt(t) || !peer || !waited(t) || peer->received)
		return NULL;
	for (int i = 0; i < 2; i++) {
		const char *named = attributes(ends[i])->dgid,
			   *used = attributes(ends[i + 1])->sgid;

		/* The peer takes packets only at the GID that it sends from. */
		if (ends[i]->ready && *named && *used && !g_str_equal(named, used))
			return misaddressed(t, ends[i], ends[i + 1]);
	}
	ours = attributes(sender)->sgid_type;
	theirs = attributes(peer)->sgid_type;
	if (ours == theirs || ours < 0 || theirs < 0) {
		t->ruled_out |= OUT_ADDRESS;
		return NULL;
	}
	return cite(found_variant(1, sender->ready,
				  "{0} uses a GID of type {1}, but its peer, {2}, one of type {3}",
				  GID_FIX, QP(sender), ENUM(sender->attributes, sgid_type),
				  QP(peer), ENUM(peer->attributes, sgid_type)),
		    peer->ready);
}

/* `from` should have been connected to `to`. The phrase says how `to` was found. */
struct miss {
	const struct connection *from, *to;
	const char *phrase;
};

static bool is_available(const struct send_trouble *t, const struct connection *target)
{
	return target->ready && lives_overlap(t->q->model, t->sender, target);
}

/* False if neither end is known to name a wrong QP or address. */
static bool find_miss(struct send_trouble *t, struct miss *miss)
{
	const struct connection *sender = t->sender, *target = sender->target;

	*miss = (struct miss){};
	if (!path_in_doubt(t) || sender->peer)
		return false;
	if (sender->unmatched_sender)
		*miss = (struct miss){ sender, sender->unmatched_sender,
				       "the QP that is connected to it" };
	else if (target && is_available(t, target) && !target->peer && !is_xrc_target(target))
		*miss = (struct miss){ target, sender, "the QP that sends to it" };
	else if (!target && (waited(t) || t->trigger == ON_UNRELIABLE))
		*miss = (struct miss){ sender, find_counterpart(t->q, sender),
				       "no traced QP has that number, and its counterpart" };
	return miss->to;
}

struct finding *wrong_address(struct send_trouble *t)
{
	struct miss miss;

	if (!find_miss(t, &miss) || attributes(miss.from)->dest_qp_num != miss.to->qp->number)
		return NULL;
	return misaddressed(t, miss.from, miss.to);
}

/* The QP that `from` names, if the other process destroyed it before it connected `to`. */
static const struct object *replaced_qp(const struct send_trouble *t, const struct miss *miss)
{
	const GPtrArray *named =
		indexed(t->q, QPS_WITH_NUMBER, attributes(miss->from)->dest_qp_num, 0);

	for (guint i = 0; i < named->len; i++) {
		const struct connection *old = named->pdata[i];

		if (owner_of(old) == owner_of(miss->to) &&
		    old->qp->device == miss->to->qp->device &&
		    known_before(old->qp->object.freed, miss->to->ready))
			return &old->qp->object;
	}
	return NULL;
}

struct finding *wrong_qp_number(struct send_trouble *t)
{
	const struct object *replaced;
	struct miss miss;

	if (!find_miss(t, &miss))
		return NULL;
	replaced = replaced_qp(t, &miss);
	if (replaced)
		return cite(
			found_variant(
				1, miss.from->ready,
				"{0} sends to QP {1}, which {2} has destroyed and replaced by {3}",
				"Exchange the QP numbers again whenever an end replaces its QP, and drop a "
				"reply that was meant for the old one.",
				QP(miss.from), INT(attributes(miss.from)->dest_qp_num),
				PROCESS(replaced->process), OBJECT(&miss.to->qp->object)),
			replaced->freed, miss.to->ready);
	return cite(found(miss.from->ready, "{0} sends to QP {1}, but {2} is {3}", NUMBER_FIX,
			  QP(miss.from), INT(attributes(miss.from)->dest_qp_num),
			  PHRASE(miss.phrase), QP(miss.to)),
		    miss.to->ready ?: miss.to->qp->object.made);
}

struct finding *target_unavailable(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *target = sender->target;

	if (!path_in_doubt(t) || sender->peer || !target)
		return NULL;
	if (!is_available(t, target))
		return target_not_ready(t, target);
	if (!target->peer)
		return NULL;
	return cite(found_variant(1, sender->ready,
				  "{0} sends to {1}, which is connected to {2} instead", NUMBER_FIX,
				  QP(sender), QP(target), QP(target->peer)),
		    target->ready);
}

static bool is_far_from_all(const struct inquiry *q, const struct connection *sender)
{
	const struct host_device *device = host_device_of(q->model, sender);
	int64_t number = attributes(sender)->dest_qp_num;

	if (!sender->qp->provider->numbers_qps_in_order ||
	    !path_leads_to(q->model, sender->attributes, sender))
		return false;
	/* No program is given such a number. */
	if (number < 16 || number > UINT32_MAX)
		return true;
	for (int64_t near = number - NEARBY_NUMBERS; near < number + NEARBY_NUMBERS; near++)
		if (g_hash_table_contains(device->connections, GUINT_TO_POINTER(near)))
			return false;
	return true;
}

/* No traced QP has the number. An untraced one might, so the number must also be unlikely. */
struct finding *no_such_qp_number(struct send_trouble *t)
{
	const struct connection *sender = t->sender;

	if (!path_in_doubt(t) || sender->target || (!waited(t) && t->trigger != ON_UNRELIABLE) ||
	    !is_far_from_all(t->q, sender))
		return NULL;
	return cite(
		found(sender->ready,
		      "{0} gets no answer from QP {1} on its own device, {2}: no traced QP has that "
		      "number or one near it, though an untraced process might",
		      NUMBER_FIX, QP(sender), INT(attributes(sender)->dest_qp_num),
		      STR(sender->qp->device)),
		sender->qp->object.made);
}
