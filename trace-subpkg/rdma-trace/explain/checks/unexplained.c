// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Failures whose cause is not in the trace: what was ruled out, and what to record next. */
#include "explain/checks.h"

#define RECORD_BOTH                                                                          \
	"Record the peer too, with `rdma-trace record` on its host or --relay on both, and " \
	"give both traces to `rdma-trace explain`."
#define DUMP_BOTH \
	"Dump the peer too, or its core file, and give both dumps to `rdma-trace explain`."
#define RECORD_ALL \
	"Record again with all events, from the program's start: `rdma-trace record -- COMMAND`."
#define RECORD_MORE "Record again with a larger --buffer-size, so that no events are lost."
#define LOOK_BELOW                                                                              \
	"Look below verbs: the ports' counters in `rdma-trace report`, `dmesg` on both hosts, " \
	"and a packet capture (RoCE v2 is UDP port 4791)."

static const struct label suspicions[] = {
	{ "a wrong address (earlier requests succeeded)", OUT_ADDRESS_WORKED },
	{ "a wrong GID or QP number", OUT_ADDRESS },
	{ "different packet sequence numbers", OUT_PSN },
	{ "a peer that was gone", OUT_PEER_GONE },
	{ "a receive that is too small", OUT_RECEIVE_SIZE },
	{ "a wrong protection domain", OUT_PD },
	{ "missing access flags", OUT_FLAGS },
	{ "an address out of range", OUT_RANGE },
	{ "a stale key", OUT_STALE_KEY },
	{ "different MTUs", OUT_MTU },
	{ "a move to ERR by the program", OUT_MOVE_TO_ERR },
	{},
};

/* What the trace lacks. The phrase may use {4} and {5}, the peer's number and address. */
struct gap {
	const char *phrase, *fix;
};

static bool has_unseen_key(const struct send_trouble *t)
{
	for (guint i = 0; t->trigger & ON_ERROR && i < t->accesses->len; i++) {
		const struct access *a = &g_array_index(t->accesses, struct access, i);

		if (!a->grant && may_have_untraced_keys(a->holder))
			return true;
	}
	return false;
}

static bool has_all_posts(const struct connection *c)
{
	const struct object *qp = &c->qp->object;

	return created_in_trace(qp) && source_has_all(qp->source, EV(post_send)) &&
	       source_has_all(qp->source, c->qp->srq ? EV(post_srq_recv) : EV(post_recv));
}

static struct gap gap_in(const struct send_trouble *t, const struct connection *c)
{
	const struct peer_status *status = peer_status_of(c, t->completion);

	if (status)
		return (struct gap){ status->meaning, status->fix };
	if (t->completion->source->incomplete ||
	    (c->peer && c->peer->qp->object.source->incomplete))
		return (struct gap){ "events are missing from the trace", RECORD_MORE };
	if (has_unseen_key(t))
		return (struct gap){
			"no traced region has the request's key, though DEVX may have made it",
			"Unless the program makes keys with mlx5dv calls, the key is wrong: use the one that the registration returned."
		};
	if (uses_iwarp(t->q, c))
		return (struct gap){
			"on iWARP the trace does not tell which QP is its peer",
			"See what the peer's program saw. iWARP ends a connection at once if a message finds no receive."
		};
	if (event_is(t->completion, EV(direct_error)) && !failed_request(c, SEND) &&
	    !failed_request(c, RECV) && (!c->peer || t->trigger != ON_TIMEOUT))
		return c->qp->provider->direct_path_hint ?
			       (struct
				gap){ "the request was posted without verbs, where it cannot be read",
				      "Record the job; {6}." } :
			       (struct gap){
				       "the request is no longer in its ring[; its peer is {7}]",
				       owner_of(c)->dump ? RECORD_ALL : LOOK_BELOW
			       };
	if (!c->ready && !(created_in_trace(&c->qp->object) &&
			   source_has_all(c->qp->object.source, EV(modify_qp))))
		return (struct gap){ "the QP's set-up was not recorded", RECORD_ALL };
	if (!c->peer && (has_one_peer(c) || is_aimed_dci(c)) &&
	    attributes(c)->dest_qp_num != RDMA_ABSENT)
		return (struct gap){ "its peer, QP {4}[ at {5}], was not traced",
				     owner_of(c)->dump ? DUMP_BOTH : RECORD_BOTH };
	if (!failed_request(c, SEND) && !failed_request(c, RECV) && t->trigger != ON_FLUSH &&
	    !has_all_posts(c))
		return (struct gap){ "the request's post was not recorded", RECORD_ALL };
	return (struct gap){ "the trace does not show why[; its peer is {7}]", LOOK_BELOW };
}

struct finding *unexplained_completion(struct send_trouble *t)
{
	const struct connection *c = t->trigger == ON_RECEIVE_ERROR ? t->receiver : t->sender;
	struct gap gap = gap_in(t, c);
	struct finding *finding =
		found(t->completion, "on {0}, {1}, and {2}[; ruled out: {3}]", gap.fix, QP(c),
		      FAILURE(t->completion), PHRASE(gap.phrase), BITS(t->ruled_out, suspicions),
		      INT(attributes(c)->dest_qp_num), STR(path_destination(c->attributes)),
		      STR(c->qp->provider->direct_path_hint), QP(c->peer));

	if (t->trigger == ON_FLUSH)
		finding->follows = event_process(t->q->model, t->completion);
	return cite(finding, c->ready, t->trigger == ON_FLUSH ? c->qp->object.error : NULL);
}

struct finding *flush_may_be_orderly(struct send_trouble *t)
{
	/* On iWARP the kernel moves the QP to ERR when the peer closes the connection. */
	if (uses_iwarp(t->q, t->sender) && !t->sender->qp->object.error)
		return found(t->completion, NULL, NULL);
	if (source_has_all(t->completion->source, EV(modify_qp)))
		return NULL;
	return found(
		NULL,
		"requests were flushed, and the trace lacks the events that would show whether that was an orderly shutdown",
		NULL);
}

struct finding *unexplained_modify(struct event_trouble *t)
{
	const struct qp *qp = model_object(t->q->model, NUMBER(t->event, qp), OBJECT_QP);

	if (qp && qp->connection->sending && !was_fatal(t->q, t->event))
		return NULL;
	return found(t->event, "{0}: the states, the attributes' mask and the path are in order",
		     CALL_FIX, FAILURE(t->event));
}

struct finding *unexplained_post(struct post_trouble *t)
{
	return cite(found(t->event, "{0}, though the request is within the limits of {1}", CALL_FIX,
			  FAILURE(t->event), OBJECT(t->queue->owner)),
		    t->queue->owner->made);
}

struct finding *unexplained_async(struct object_trouble *t)
{
	const struct connection *c = connection_of(t->object);
	bool alone = c && !c->peer && has_one_peer(c);
	struct finding *finding =
		found(t->object->error, "the device reported {0} for {1}[, {2}]",
		      alone ? RECORD_BOTH : LOOK_BELOW, FAILURE(t->object->error),
		      OBJECT(t->object), PHRASE(alone ? "whose peer was not traced" : NULL));

	finding->follows = event_process(t->q->model, t->object->error);
	return finding;
}

/* Whether the device has made the process a QP that had as much of this as the failed call asked. */
static bool had_as_much(const struct event_trouble *t, const struct field_name *size)
{
	const GPtrArray *objects = objects_of(t->q, t->process);

	for (guint i = 0; i < objects->len; i++) {
		const struct object *qp = objects->pdata[i];

		if (qp->kind == OBJECT_QP && g_str_equal(AS(qp, qp)->device, TEXT(t->event, dev)) &&
		    AS(qp, qp)->type == NUMBER(t->event, qp_type) &&
		    number_in(qp->made, size) >= number_in(t->event, size))
			return true;
	}
	return false;
}

static bool inline_may_not_fit(const struct event_trouble *t)
{
	const struct provider *provider = provider_of(limits_of(t->q, t->event));

	/* Where the limit is known, over_inline_limit() has passed the call. */
	return (probe_of(t->event) == PROBE_INLINE ||
		probe_of(t->event) == PROBE_INLINE_OR_SHORTAGE) &&
	       !provider->inline_replaces_sges &&
	       NUMBER(t->event, max_inline_data) > provider->max_inline &&
	       !had_as_much(t, NUMBER_FIELD(max_inline_data));
}

/* max_send_wr is within max_qp_wr, but the requests may need more blocks than the queue has. */
static bool send_queue_may_not_fit(const struct event_trouble *t)
{
	const struct event *opening = limits_of(t->q, t->event);
	int64_t blocks = provider_of(opening)->blocks_per_send, most = NUMBER(opening, max_qp_wr);

	return event_is(t->event, EV(create_qp_failed)) && NUMBER(t->event, error) == EINVAL &&
	       blocks && most > 0 && NUMBER(t->event, max_send_wr) > most / blocks &&
	       !had_as_much(t, NUMBER_FIELD(max_send_wr));
}

#define SHORTAGE_FIX                                                                                     \
	"Something ran out, or the call asked for too much: look at the free memory of the host and of " \
	"the cgroup, at `rdma resource`, and at `dmesg` for the driver's reason."
#define THEN_STOPPED ", and the process did no more work after it"

struct finding *unexplained_call(struct event_trouble *t)
{
	const struct event *failed = t->event;

	if (event_is(failed, EV_UMAD(unanswered)))
		return found_variant(
			1, failed, "a request for {0} to LID {1} got no response" THEN_STOPPED,
			"Check with `ibnetdiscover` that a port has that LID, and that its link is up.",
			ENUM(failed, attribute), INT(NUMBER(failed, lid)));
	if (event_is(failed, EV(completion_failed)))
		return found_variant(2, failed,
				     "{0}, on a QP that the trace does not describe" THEN_STOPPED,
				     RECORD_ALL, FAILURE(failed));
	if (send_queue_may_not_fit(t))
		return found(
			failed, "{0}" THEN_STOPPED,
			"Halve max_send_wr, now {1}, until the QP is made: on {2} a request takes several "
			"of the max_qp_wr entries, and more with inline data or many scatter entries.",
			FAILURE(failed), INT(NUMBER(failed, max_send_wr)), STR(TEXT(failed, dev)));
	return found(
		failed, "{0}" THEN_STOPPED,
		"[Try a max_inline_data below {1}: no call tells how much a device allows. ]{2}",
		FAILURE(failed),
		INT(inline_may_not_fit(t) ? NUMBER(failed, max_inline_data) : RDMA_ABSENT),
		PHRASE(NUMBER(failed, error) == ENOMEM ? SHORTAGE_FIX : CALL_FIX));
}
