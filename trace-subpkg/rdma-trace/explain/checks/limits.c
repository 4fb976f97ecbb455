// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* limit-exceeded: a size or a count is over what the queue, the device or the protocol allows. */
#include <rdma/rdma_cma.h>

#include "explain/checks.h"
#include "model/cm.h"

/* librdmacm puts its own header in a request's private data. */
#define CM_HEADER 36
/* As responder_resources or initiator_depth, it asks for the device's limit. */
#define AS_MANY_AS_ALLOWED 255

/* clang-format off */
#define LIMIT(event, asked, allowed) { event, #asked, #allowed, NUMBER_FIELD(asked), NUMBER_FIELD(allowed) }
static const struct limit {
	enum event_id event;
	const char *asked_name, *allowed_name;
	const struct field_name *asked, *allowed;
} limits[] = {
	LIMIT(EV(create_cq_failed), cqe, max_cqe),
	LIMIT(EV(resize_cq_failed), cqe, max_cqe),
	LIMIT(EV(create_qp_failed), max_send_wr, max_qp_wr),
	LIMIT(EV(create_qp_failed), max_send_sge, max_sge),
	LIMIT(EV(create_qp_failed), max_recv_wr, max_qp_wr),
	LIMIT(EV(create_qp_failed), max_recv_sge, max_sge),
	LIMIT(EV(create_srq_failed), max_wr, max_srq_wr),
	LIMIT(EV(create_srq_failed), max_sge, max_srq_sge),
	LIMIT(EV(modify_srq_failed), max_wr, max_srq_wr),
	LIMIT(EV(modify_srq_failed), srq_limit, max_srq_wr),
	LIMIT(EV(create_wq_failed), max_wr, max_qp_wr),
	LIMIT(EV(create_wq_failed), max_sge, max_sge),
	LIMIT(EV(reg_mr_failed), length, max_mr_size),
	LIMIT(EV(reg_dmabuf_mr_failed), length, max_mr_size),
	LIMIT(EV(modify_qp_failed), max_dest_rd_atomic, max_qp_rd_atom),
	LIMIT(EV(modify_qp_failed), max_rd_atomic, max_qp_init_rd_atom),
	LIMIT(EV(modify_qp_failed), max_rd_atomic, max_qp_rd_atom),
	LIMIT(EV(modify_qp_failed), max_send_wr, max_qp_wr),
	LIMIT(EV(modify_qp_failed), max_recv_wr, max_qp_wr),
	LIMIT(EV_CM(connect_failed), responder_resources, max_qp_rd_atom),
	LIMIT(EV_CM(connect_failed), initiator_depth, max_qp_init_rd_atom),
	LIMIT(EV_CM(accept_failed), responder_resources, max_qp_rd_atom),
	LIMIT(EV_CM(accept_failed), initiator_depth, max_qp_init_rd_atom),
};
/* clang-format on */

/* `who` may use {4}, the device, and {5}. */
static struct finding *over(const struct event *failed, const char *what, int64_t asked,
			    const char *who, int64_t allowed, const char *name)
{
	return found(failed, "the call's {0} is {1}, and {2} allows {3}[ ({5})]",
		     "Keep {0} within {3}.", STR(what), INT(asked), PHRASE(who), INT(allowed),
		     STR(TEXT(failed, dev)), STR(name));
}

/* Whether the device made a QP that asked for as much. Then the limit is not the real one. */
static bool was_granted(const struct event_trouble *t, const struct limit *limit, int64_t asked)
{
	const GPtrArray *objects = objects_of(t->q, t->process);

	for (guint i = 0; limit->event == EV(create_qp_failed) && i < objects->len; i++) {
		const struct object *qp = objects->pdata[i];

		if (qp->kind == OBJECT_QP && !AS(qp, qp)->srq &&
		    g_str_equal(AS(qp, qp)->device, TEXT(t->event, dev)) &&
		    number_in(qp->made, limit->asked) >= asked)
			return true;
	}
	return false;
}

static bool is_ignored(const struct event *failed, const struct provider *provider,
		       const struct limit *limit, int64_t asked)
{
	if (limit->asked == NUMBER_FIELD(max_recv_wr) || limit->asked == NUMBER_FIELD(max_recv_sge))
		return NUMBER(failed, srq) > 0 || provider->has_own_receive_limits;
	return asked == AS_MANY_AS_ALLOWED &&
	       (limit->event == EV_CM(connect_failed) || limit->event == EV_CM(accept_failed));
}

struct finding *over_device_limit(struct event_trouble *t)
{
	const struct event *failed = t->event, *opening = limits_of(t->q, failed);
	int64_t vectors = NUMBER(opening, num_comp_vectors);

	if (NUMBER(failed, error) != EINVAL && NUMBER(failed, error) != ENOMEM)
		return NULL;
	for (const struct limit *limit = limits; limit < limits + G_N_ELEMENTS(limits); limit++) {
		int64_t asked = number_in(failed, limit->asked),
			allowed = number_in(opening, limit->allowed);

		/* A driver that does not set a limit leaves it 0. */
		if (event_is(failed, limit->event) && allowed > 0 && asked > allowed &&
		    !is_ignored(failed, provider_of(opening), limit, asked) &&
		    !was_granted(t, limit, asked))
			return cite(over(failed, limit->asked_name, asked, "{4}", allowed,
					 limit->allowed_name),
				    opening);
	}
	if (vectors > 0 && NUMBER(failed, comp_vector) >= vectors)
		return cite(over(failed, "comp_vector", NUMBER(failed, comp_vector), "{4}",
				 vectors - 1, "one less than num_comp_vectors"),
			    opening);
	return NULL;
}

/* Whether the QP, which asked for less inline data, was made by the same probe as the failed call. */
static bool is_of_same_probe(const struct event_trouble *t, const struct qp *qp)
{
	const struct event *made = qp->object.made;

	/* A dump has only the objects that outlived the probe, and its CQ is not among them. */
	if (t->trigger == ON_PAST)
		return !object_with_id(t->q->model, NUMBER(t->event, send_cq));
	return NUMBER(made, send_cq) == NUMBER(t->event, send_cq) &&
	       (known_before(t->event, made) ||
		(known_before(qp->object.freed, t->event) && !qp->connection->initialised));
}

struct finding *is_size_probe(struct event_trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->process);

	if (probe_of(t->event) != PROBE_INLINE && probe_of(t->event) != PROBE_INLINE_OR_SHORTAGE)
		return NULL;
	for (guint i = 0; i < objects->len; i++) {
		const struct object *object = objects->pdata[i];

		if (object->kind == OBJECT_QP &&
		    NUMBER(object->made, max_inline_data) < NUMBER(t->event, max_inline_data) &&
		    is_of_same_probe(t, AS(qp, object)))
			return found(t->event, NULL, NULL);
	}
	return NULL;
}

struct finding *over_inline_limit(struct event_trouble *t)
{
	const struct event *opening = limits_of(t->q, t->event);
	const struct provider *provider = provider_of(opening);
	int64_t asked = NUMBER(t->event, max_inline_data), allowed = provider->max_inline;

	if (provider->inline_replaces_sges)
		allowed = NUMBER(opening, max_sge) * (int64_t)sizeof(struct ibv_sge);
	if (allowed <= 0 || asked <= allowed || NUMBER(t->event, error) != EINVAL)
		return NULL;
	return found(t->event, "max_inline_data is {0}, and {1} allows no more than {2}",
		     "Ask for less: halve max_inline_data until the QP is made.", INT(asked),
		     STR(TEXT(t->event, dev)), INT(allowed));
}

struct finding *over_attribute_limit(struct event_trouble *t)
{
	static const struct {
		const char *name;
		const struct field_name *field;
		int64_t allowed;
	} widths[] = {
		{ "timeout", NUMBER_FIELD(timeout), 31 },
		{ "alt_timeout", NUMBER_FIELD(alt_timeout), 31 },
		{ "min_rnr_timer", NUMBER_FIELD(min_rnr_timer), 31 },
		{ "retry_cnt", NUMBER_FIELD(retry_cnt), 7 },
		{ "rnr_retry", NUMBER_FIELD(rnr_retry), 7 },
		{ "sl", NUMBER_FIELD(sl), 15 },
	};

	for (size_t i = 0; NUMBER(t->event, error) == EINVAL && i < G_N_ELEMENTS(widths); i++)
		if (number_in(t->event, widths[i].field) > widths[i].allowed)
			return over(t->event, widths[i].name, number_in(t->event, widths[i].field),
				    "the protocol", widths[i].allowed, NULL);
	return NULL;
}

/* The sizes of the InfiniBand CM's messages, or RDMA_ABSENT. */
static int64_t room_for_private_data(const struct event *failed, int32_t port_space)
{
	bool datagrams = port_space == RDMA_PS_UDP || port_space == RDMA_PS_IPOIB;

	if (!datagrams && port_space != RDMA_PS_TCP)
		return RDMA_ABSENT;
	if (event_is(failed, EV_CM(connect_failed)))
		return (datagrams ? 216 : 92) - CM_HEADER;
	if (datagrams)
		return 136;
	return event_is(failed, EV_CM(accept_failed)) ? 196 : 148;
}

struct finding *over_private_data(struct event_trouble *t)
{
	int64_t asked = NUMBER(t->event, private_data_len);
	int64_t allowed =
		room_for_private_data(t->event, cm_port_space(t->q->model, t->process, t->event));

	if (NUMBER(t->event, error) != EINVAL || allowed < 0 || asked <= allowed ||
	    is_iwarp(limits_of(t->q, t->event)))
		return NULL;
	return found(
		t->event, "the call has {0} of private data, and its port space allows {1}",
		"Keep private_data_len within {1}, and send the rest once the connection is up.",
		BYTES(asked), INT(allowed));
}

struct finding *over_request_limit(struct post_trouble *t)
{
	const struct queue *queue = t->queue;
	const char *member = queue->direction == SEND ? "max_send_sge" : "max_recv_sge";

	switch (queue_refusal_reason(queue)) {
	case REFUSED_SGE:
		return cite(found(t->event, "wr_id {0} has {1} scatter entries, and {2} allows {3}",
				  "Split the request, or make the queue with a larger {4}.",
				  COUNT(NUMBER(t->event, wr_id), NULL),
				  INT(NUMBER(t->event, num_sge)), OBJECT(queue->owner),
				  INT(queue_max_sge(queue)),
				  STR(queue->owner->kind == OBJECT_QP ? member : "max_sge")),
			    queue->owner->made);
	case REFUSED_INLINE:
		return cite(
			found_variant(
				1, t->event,
				"wr_id {0} has {1} inline, and {2} allows {3} (max_inline_data)",
				"Set IBV_SEND_INLINE only up to the max_inline_data that ibv_create_qp gave back, or ask it for more.",
				COUNT(NUMBER(t->event, wr_id), NULL),
				BYTES(NUMBER(t->event, length)), OBJECT(queue->owner),
				INT(queue_max_inline(queue))),
			queue->owner->made);
	default:
		return NULL;
	}
}

/* Filling a receive queue until it refuses is also a way to find its size. */
struct finding *receive_queue_full(struct post_trouble *t)
{
	const struct queue *queue = t->queue;
	bool counted = queue->from_start && queue->refusal.depth &&
		       queue->refusal.depth >= (uint64_t)queue->capacity;

	if (queue->direction != RECV || queue_refusal_reason(queue) != REFUSED_FULL)
		return NULL;
	return cite(
		found(t->event,
		      "{0} had no room for another receive[: this was number {1}][, and it was made for {2}]",
		      "Post a receive only for one that has completed, or make the queue larger.",
		      OBJECT(queue->owner),
		      INT(counted ? (int64_t)queue->refusal.depth + 1 : RDMA_ABSENT),
		      INT(queue->capacity ?: RDMA_ABSENT)),
		queue->owner->made);
}

struct finding *over_message_limit(struct send_trouble *t)
{
	const struct event *port = port_of(t->q, t->sender);
	int64_t allowed = NUMBER(port, max_msg_sz);

	for (unsigned int i = 0; allowed > 0 && i < t->count; i++)
		if (t->suspects[i].length > allowed &&
		    status_of(t->completion) == IBV_WC_LOC_LEN_ERR &&
		    !(t->sender->qp->provider->max_msg_sz_is_mtu &&
		      remote_needs(t->suspects[i].opcode)))
			return cite(found(t->suspects[i].post,
					  "{0} has {1}, and its port allows {2} (max_msg_sz)",
					  "Split the transfer into requests of {2} bytes at most.",
					  REQUEST(t->sender, &t->suspects[i]),
					  BYTES(t->suspects[i].length), INT(allowed)),
				    port);
	return NULL;
}

static bool fetches(const struct request *request)
{
	return remote_needs(request->opcode) & ~IBV_ACCESS_REMOTE_WRITE;
}

struct finding *over_peer_read_limit(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	const GArray *behind = sender->unfinished[SEND];
	int64_t allowed = peer ? attributes(peer)->max_dest_rd_atomic : RDMA_ABSENT, asked = 1;

	if (allowed < 0 || !t->count || !fetches(t->suspects) ||
	    status_of(t->completion) != IBV_WC_REM_INV_REQ_ERR)
		return NULL;
	for (guint i = 0; behind && i < behind->len && asked < attributes(sender)->max_rd_atomic;
	     i++)
		asked += fetches(&g_array_index(behind, struct request, i));
	if (asked <= allowed)
		return NULL;
	return cite(
		found(t->suspects->post,
		      "{0} had {1} in flight, and its peer, {2}, allows {3} (max_dest_rd_atomic)",
		      "Make the peer's max_dest_rd_atomic (responder_resources in librdmacm) as large as this "
		      "end's max_rd_atomic (initiator_depth), and at least 1.",
		      QP(sender), PHRASE(asked == 1 ? "a read or atomic" : "{4} reads and atomics"),
		      QP(peer), INT(allowed), INT(asked)),
		peer->ready);
}
