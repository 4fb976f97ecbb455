// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What stood still between the two looks of a dump. */
#include "explain/checks.h"
#include "model/counters.h"
#include "explain/stack_words.h"

/* A pause of so many time-outs is sure to see one. */
#define TELLING_RETRIES 4

#define LOOK_LONGER \
	"It may only be slow, so dump again later. If it is still at that place, that is the one to mend."
#define CONTINUE_IT \
	"Find out what stopped it: SIGSTOP, a debugger, or a read from the terminal. `kill -CONT {7}` continues it."

static const struct rdma_core_dump_process *dumped(const struct process *process)
{
	return DUMPED(process->dump->event, process);
}

static const char *state_of(const struct process *process)
{
	const struct rdma_core_dump_process *e = dumped(process);
	const struct dumped_thread *lead = process->dump->lead;

	if (dump_is_stopped(process))
		return *e->state == 'T' ? "stopped" : "stopped by a debugger";
	if (lead && lead->place)
		return activity_in_words(lead->activity);
	if (!g_strcmp0(e->state, "D"))
		return activity_in_words(ACTIVITY_IN_KERNEL);
	return activity_in_words(e->cpu_ns > e->pause_ns / 10 || !g_strcmp0(e->state, "R") ?
					 ACTIVITY_RUNNING :
					 ACTIVITY_ASLEEP);
}

static const struct frame *place_of(const struct process *process)
{
	return process->dump->lead ? process->dump->lead->place : NULL;
}

struct finding *has_no_receives(struct hang_trouble *t)
{
	const struct wait *wait = first_wait(node_of(t, t->process), WAIT_NO_RECEIVES);
	const struct cq *unpolled = t->process->dump->unpolled;
	const struct connection *sender = wait ? wait->sender : NULL;
	const struct qp *qp;

	if (!wait)
		return NULL;
	qp = sender->peer->qp;
	return cite(
		found(qp->object.queues,
		      "{0} has no receive posted[ to {1}], so a message from {2} has waited for "
		      "{3} or more[{4}]; the process is {5}[ in {8}][, and has not polled {6}][. The waits "
		      "form a circle: {7}]",
		      t->circle ? "Have each post its receives before it waits for its own sends." :
				  "Post receives before the peer sends, and post again after each "
				  "one completes.",
		      QP(sender->peer), OBJECT(qp->srq ? &qp->srq->object : NULL), QP(sender),
		      DURATION(wait->waiter->dump->event->time - wait->since),
		      PHRASE(attributes(sender)->rnr_retry == 7 ?
				     ", and is retried for ever (rnr_retry 7)" :
				     NULL),
		      STR(state_of(t->process)),
		      COUNT(NUMBER(unpolled ? unpolled->object.queues : NULL, messages),
			    "earlier message"),
		      CIRCLE(t->circle), STACK(place_of(t->process))),
		sender->qp->object.queues, sender->sending);
}

static bool has_unpolled(const struct hang_trouble *t)
{
	return t->process->dump->unpolled &&
	       (stands_still(t->process) || node_of(t, t->process)->evidence & WAITS_STUCK);
}

/* A fault only if the process cannot poll: it is stopped, or in a circle. */
struct finding *leaves_messages(struct hang_trouble *t)
{
	const struct dump *dump = t->process->dump;
	unsigned int waits = node_of(t, t->process)->evidence & WAITS_DUMPED;
	struct finding *finding;

	if (!has_unpolled(t) || (waits && !t->circle && !dump_is_stopped(t->process)))
		return NULL;
	finding = found(
		dump->unpolled->object.queues,
		"{0} is {1}[ in {6}], and has not polled {2} for {3} or more: {4} lay in it[. The waits "
		"form a circle: {5}]",
		t->circle ? "Have each poll for its messages while it waits for its own sends." :
			    CONTINUE_IT,
		PROCESS(t->process), STR(state_of(t->process)), OBJECT(&dump->unpolled->object),
		DURATION(dumped(t->process)->pause_ns),
		COUNT(NUMBER(dump->unpolled->object.queues, messages), "message"),
		CIRCLE(t->circle), STACK(place_of(t->process)), INT(t->process->pid));
	/* A program may leave messages for later, so someone must be seen to wait. */
	finding->overcome = !waits;
	return cite(finding, dump->event);
}

/* A dump cannot tell a long computation from an endless one, so it only says what it saw. */
struct finding *is_waited_for(struct hang_trouble *t)
{
	/* A library that waits polls what it needs, so its idle peers prove nothing. */
	const struct wait *wait = first_wait(
		node_of(t, t->process), waits_in_call(t->process) ? WAITS_STUCK : WAITS_DUMPED);
	const struct dump *dump = t->process->dump;

	if (!wait || !has_unpolled(t))
		return NULL;
	return cite(
		found(dump->unpolled->object.queues,
		      "{0} is {1}[ in {6}][ while {2} waits for it]: {3} lay unpolled in {4} for {5} or more",
		      LOOK_LONGER, PROCESS(t->process), STR(state_of(t->process)),
		      PROCESS(wait->waiter == t->process ? NULL : wait->waiter),
		      COUNT(NUMBER(dump->unpolled->object.queues, messages), "message"),
		      OBJECT(&dump->unpolled->object), DURATION(dumped(t->process)->pause_ns),
		      STACK(place_of(t->process))),
		dump->event);
}

static struct finding *needed_by_others(const struct hang_trouble *t, const char *fix)
{
	const struct wait *wait = first_wait(node_of(t, t->process), WAIT_ASKS) ?:
					  first_wait(node_of(t, t->process), WAIT_IN_CALL);

	if (!wait)
		return NULL;
	return cite(found(t->process->dump->event,
			  "{0} is {1}[ in {2}], while {3} has waited for {4} or more {5}", fix,
			  PROCESS(t->process), STR(state_of(t->process)),
			  STACK(place_of(t->process)), PROCESS(wait->waiter),
			  DURATION(dumped(wait->waiter)->pause_ns),
			  PHRASE(wait->sender ? "for its next message" : "in {6}"),
			  STACK(place_of(wait->waiter)), INT(t->process->pid)),
		    wait->sender ? wait->sender->qp->object.queues : NULL);
}

struct finding *stopped_while_needed(struct hang_trouble *t)
{
	return dump_is_stopped(t->process) ? needed_by_others(t, CONTINUE_IT) : NULL;
}

/* A process whose own sends hang is held up by the network. */
struct finding *owes_work(struct hang_trouble *t)
{
	if (node_of(t, t->process)->asks_stranger || has_unfinished_sends(t->q, t->process))
		return NULL;
	return needed_by_others(t, LOOK_LONGER);
}

/* A stopped process with nothing to poll may owe its peers a message. A dump cannot tell. */
struct finding *is_stopped(struct hang_trouble *t)
{
	if (!dump_is_stopped(t->process))
		return NULL;
	return found(t->process->dump->event,
		     "{0} is {1}; the dump cannot show whether another waits for it", NULL,
		     PROCESS(t->process), STR(state_of(t->process)));
}

struct finding *stuck_on_unready_peer(struct send_trouble *t)
{
	const struct connection *target = t->sender->peer ?: t->sender->target;
	const struct event *error = target ? kernel_error(target->qp) : NULL;

	if (!target || !owner_of(target)->dump || (target->ready && !target->ended && !error))
		return NULL;
	return cite(found(t->sender->qp->object.queues,
			  "no send of {0} finished in {1}, as its peer, {2}, is in the state {3}",
			  "Bring the peer to RTR before sending, and keep it there until the sends "
			  "have completed.",
			  QP(t->sender), DURATION(dumped(owner_of(t->sender))->pause_ns),
			  QP(target), STATE(error ? IBV_QPS_ERR : attributes(target)->qp_state)),
		    error, target->qp->object.made);
}

/* The counters are the whole port's, so they must show RNR retries and no time-out. */
struct finding *stuck_on_unseen_peer(struct send_trouble *t)
{
	const struct connection *sender = t->sender;
	const struct noted_port *port = noted_port(sender);

	if ((t->peer && t->peer->qp->object.queues) || stuck_sends(sender)->needs_receive != 1 ||
	    attributes(sender)->rnr_retry != 7 || rnr_retries(port) <= 0 || time_outs(port) > 0)
		return NULL;
	return cite(
		found(sender->qp->object.queues,
		      "a message from {0} has waited for {1} or more, and is retried for ever "
		      "(rnr_retry 7): its peer, QP {2}[ at {3}], answers that it has no receive "
		      "posted",
		      "Have the peer post receives before this end sends. To see its side, dump "
		      "it too, and give both dumps to rdma-trace explain.",
		      QP(sender), DURATION(dumped(owner_of(sender))->pause_ns),
		      INT(attributes(sender)->dest_qp_num), STR(attributes(sender)->dgid)),
		sender->sending);
}

struct finding *stuck_unexplained(struct send_trouble *t)
{
	const struct connection *c = t->sender;
	const struct noted_port *port = noted_port(c);
	int64_t pause = dumped(owner_of(c))->pause_ns, enough = TELLING_RETRIES * ack_timeout(c);
	const char *address = path_destination(c->attributes);

	return found(
		c->qp->object.queues,
		"{0} had {1}, and none finished in {2}[; its peer is {3}][; its peer, QP {4}{5} is not in the dump][; its port timed out {7}{8}][. That is too short to tell whether packets are lost: dump again with --pause {9}]",
		NULL, QP(c), COUNT(MAX(stuck_sends(c)->unfinished, 1), "outstanding send"),
		DURATION(pause), QP(c->peer), INT(attributes(c)->dest_qp_num),
		PHRASE(c->peer ?
			       NULL :
		       *address ?
			       " at {6}," :
		       c->lacks_path ?
			       ", has no known address, and cannot be told from others of that number or" :
			       ","),
		STR(address), COUNT(time_outs(port) > 0 ? time_outs(port) : RDMA_ABSENT, "time"),
		PHRASE(port_count(port, COUNTER_PACKETS_IN) ? "[]" : " and received nothing"),
		INT(pause < enough && time_outs(port) <= 0 ? enough / SECOND + 1 : RDMA_ABSENT));
}

struct finding *dump_lacks(struct process_trouble *t)
{
	const char *missing = dumped(t->process)->missing;

	if (!missing || !missing[0])
		return NULL;
	return found(t->process->dump->event, "the dump of {0} lacks {1}", NULL,
		     PROCESS(t->process), STR(missing));
}

/* Healthy programs probe with calls that fail, and a dump cannot show what followed. */
struct finding *failed_in_the_past(struct event_trouble *t)
{
	const GPtrArray *past = t->process->dump->past;

	if (t->event->type->level > RDMA_LEVEL_WARNING)
		return NULL;
	if (event_is(t->event, EV(direct_error)))
		return found_variant(1, t->event, "at some time before the dump, on QP {0}, {1}",
				     NULL, INT(NUMBER(t->event, qp_num)), FAILURE(t->event));
	for (guint i = past->len; i-- && past->pdata[i] != t->event;)
		if (AS(event, past->pdata[i])->type == t->event->type)
			return NULL;
	return found(t->event, "{0} before the dump[, the device reported {1}][, {2}]", NULL,
		     DURATION(t->process->dump->event->time - t->event->time),
		     FAILURE(event_is(t->event, EV(async_error)) ? t->event : NULL),
		     FAILURE(event_is(t->event, EV(async_error)) ? NULL : t->event));
}
