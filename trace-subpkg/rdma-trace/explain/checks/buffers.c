// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Requests that succeed with the wrong bytes, as `record --check` shows them. */
#include "explain/checks.h"
#include "model/buffers.h"

static struct fact request_in(const struct event *event)
{
	return (struct fact){ FACT_REQUEST, NUMBER(event, qp_num), .event = event };
}

/* The summary has room for few frames, and these only repeat which verb it was. */
static bool is_of_verbs(const struct frame *frame)
{
	return strstr(frame->module, "librdma-core-trace") || strstr(frame->module, "libibverbs") ||
	       g_str_has_suffix(frame->file, "infiniband/verbs.h");
}

static const struct frame *stack_in(const struct event_trouble *t, const struct event *event)
{
	const struct frame *frame = stack_of(t->q->model, event);

	while (frame && is_of_verbs(frame))
		frame = frame->caller;
	return frame;
}

static struct fact repeats(const struct misuse *misuse)
{
	return COUNT(misuse->count > 1 ? (int64_t)misuse->count - 1 : RDMA_ABSENT, "more time");
}

static struct finding *blame_post(const struct event_trouble *t, const struct misuse *misuse,
				  struct finding *finding)
{
	finding->stack = stack_in(t, misuse->site);
	return finding;
}

#define KEEP_IT_FIX                                                                              \
	"Leave a buffer alone until its request, or a later one on the same QP, has completed; " \
	"or give each request its own, or send it with IBV_SEND_INLINE."

struct finding *source_changed(struct event_trouble *t)
{
	const struct misuse *misuse = misuse_of(t->q->model, t->event);
	const struct event *e = t->event;
	bool arrived_wrong = misuse->proof == PROOF_WRONG_BYTES;

	if (!event_is(e, EV(buffer_changed)) || !misuse->proof)
		return NULL;
	return blame_post(t, misuse,
			  found(e,
				"{0} still needed its {1} at {2} when they were changed: "
				"[{3} received other bytes than were posted]"
				"[it was unfinished {4} after the change][; this happened {5}]",
				KEEP_IT_FIX, request_in(e), BYTES(NUMBER(e, length)),
				HEX(NUMBER(e, addr)),
				QP(arrived_wrong ? misuse->connection->peer : NULL),
				DURATION(arrived_wrong ? RDMA_ABSENT : NUMBER(e, unfinished_ns)),
				repeats(misuse)));
}

static struct fact kind_of(const struct event *e)
{
	int64_t opcode = NUMBER(e, opcode);

	return STR(opcode == RDMA_ABSENT ? "receive" : "read");
}

struct finding *memory_shared(struct event_trouble *t)
{
	const struct misuse *misuse = misuse_of(t->q->model, t->event);
	const struct event *e = t->event;

	if (!event_is(e, EV(buffer_shared)) || !misuse->proof)
		return NULL;
	return blame_post(
		t, misuse,
		found(e,
		      "QP {0}'s {1}, wr_id {2}, was pending when wr_id {3} was given the same memory"
		      "[, at {6}]. That one overwrote its {4} at {5} before they were polled"
		      "[; this happened {7}]",
		      "Give each pending receive or read memory of its own, and post a buffer again "
		      "only after its completion has been handled.",
		      INT(NUMBER(e, qp_num)), kind_of(e), INT(NUMBER(e, wr_id)),
		      INT(NUMBER(e, other_wr_id)), BYTES(NUMBER(e, length)), HEX(NUMBER(e, addr)),
		      STACK(stack_in(t, misuse->other_site)), repeats(misuse)));
}

/* The model has seen to this where the two ends share a clock. */
static bool came_after_loss(const struct event_trouble *t, const struct misuse *misuse)
{
	const struct connection *sender = misuse->connection;
	union event_buffer room;

	return same_clock(misuse->last, misuse->loss) ||
	       earliest_time(t->q, sender->peer, sender,
			     event_at(&room, misuse->last->source, access_begun(misuse->last))) >
		       misuse->loss->time;
}

#define STALE_STORY                                                                          \
	" used the region with key {1}[ of {2}][, registered at {3}], after {4} had taken "  \
	"[{5} of ]its pages away[, at {6}]. The device still uses the old pages, which the " \
	"program no longer sees[; this happened {7}]"

struct finding *used_lost_pages(struct event_trouble *t)
{
	const struct misuse *misuse = misuse_of(t->q->model, t->event);
	bool is_remote = event_is(t->event, EV(remote_access));
	const struct event *e = t->event, *loss = misuse->loss;
	bool is_seen = *TEXT(loss, call);
	const char *summary = "{0}" STALE_STORY;
	struct process *owner;

	if (is_remote ? !came_after_loss(t, misuse) : !event_is(e, EV(stale_request)))
		return NULL;
	owner = is_remote ? event_process(t->q->model, loss) : t->process;
	if (is_remote && !same_clock(e, loss))
		e = misuse->last;
	if (NUMBER(e, opcode) == RDMA_ABSENT)
		summary = "a receive[ of QP {9}], wr_id {8}," STALE_STORY;
	return cite(
		blame_post(
			t, misuse,
			found_variant(
				is_remote, e, summary,
				"Deregister memory before it is unmapped or freed, and register the new "
				"memory even if it has the same address. A cache of registrations must "
				"drop such entries; or register with IBV_ACCESS_ON_DEMAND.",
				request_in(e), HEX(is_remote ? NUMBER(e, rkey) : NUMBER(e, lkey)),
				PROCESS(owner != t->process ? owner : NULL),
				STACK(stack_in(t, misuse->registration)),
				STR(is_seen ? TEXT(loss, call) : "a call that was not seen"),
				BYTES(NUMBER(loss, length)),
				STACK(is_seen ? stack_in(t, loss) : NULL), repeats(misuse),
				INT(NUMBER(e, wr_id)), INT(NUMBER(e, qp_num) ?: RDMA_ABSENT))),
		misuse->registration, loss);
}

struct finding *may_have_raced(struct event_trouble *t)
{
	const struct misuse *misuse = misuse_of(t->q->model, t->event);
	const struct event *e = t->event;

	switch (e->type->id) {
	case EV(buffer_changed):
		return found_variant(
			0, e,
			"the source of {0}[ posted at {1},] changed before a completion freed it"
			"[, and this happened {2}]. That is right only if the peer had answered",
			NULL, request_in(e), STACK(stack_in(t, misuse->site)), repeats(misuse));
	case EV(buffer_shared):
		return found_variant(
			1, e,
			"QP {0}'s {1}, wr_id {2},[ posted at {3},] shared its memory with another that "
			"was pending[, and this happened {4}]. The trace does not show whether data was lost",
			NULL, INT(NUMBER(e, qp_num)), kind_of(e), INT(NUMBER(e, wr_id)),
			STACK(stack_in(t, misuse->site)), repeats(misuse));
	case EV(remote_access):
		return found_variant(
			2, e,
			"{0} used memory that {1} had unmapped or was about to; the hosts' clocks "
			"do not tell which",
			NULL, request_in(e), PROCESS(event_process(t->q->model, misuse->loss)));
	default:
		return found_variant(3, e, "--check may have missed mistakes in {0}, because {1}",
				     NULL, PROCESS(t->process), STR(TEXT(e, why)));
	}
}
