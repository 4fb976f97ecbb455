// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* One process that the others need: process-died, not-polling. */
#include <signal.h>

#include "explain/checks.h"
#include "explain/waits.h"

/* A launcher continues a stopped rank, and kills it within this time. */
#define LAST_MOMENTS (5 * SECOND)
/* A send is tried eight times at most, and a device may wait four times as long as it is asked to. */
#define LONGEST_RETRIES 32

#define STACK_FIX "To see where it is, run `rdma-trace dump --all` while it hangs."

static bool is_unfinished(const void *t, const struct process *other, const struct wait *wait)
{
	const struct outcome *outcome = outcome_of(t, other);

	return outcome->ending != FINISHED && (outcome->ending != CRASHED || outcome->saw_error);
}

static GPtrArray *victims_of(const struct wait_trouble *t, victim_test *test)
{
	return wait_victims(t->graph, t->process, WAITS_RECORDED, test, t);
}

struct finding *blame_process(struct wait_trouble *t, struct finding *finding, GPtrArray *victims)
{
	const struct wait *wait = first_wait(node_of(t, t->process), WAITS_RECORDED);

	outcome_of(t, t->process)->verdict = finding;
	/* A process with the same fault is a culprit too, and no victim. */
	for (guint i = victims->len; finding->filed && i--;) {
		const struct finding *fault = outcome_of(t, victims->pdata[i])->fault;

		if (fault && fault->cause == finding->cause)
			g_ptr_array_remove_index(victims, i);
	}
	if (wait && !finding->filed)
		cite(finding, wait->sender->awaited ?: wait->sender->last_message,
		     wait->other_end ? wait->sender->ready : wait->sender->peer->ready);
	return blame(t->graph, t->process, finding, victims);
}

static const char *signal_name(int number)
{
	static const char *const names[] = {
		[SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGILL] = "SIGILL",
		[SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
		[SIGKILL] = "SIGKILL", [SIGSEGV] = "SIGSEGV", [SIGPIPE] = "SIGPIPE",
		[SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU", [SIGALRM] = "SIGALRM",
	};

	return (size_t)number < G_N_ELEMENTS(names) ? names[number] : NULL;
}

static struct finding *death(const struct process *process)
{
	const struct lifetime *lifetime = &process->lifetime;
	const char *how = "ended with its QPs open";
	const char *fix =
		"Look at its output and its core dump. For the signal, put `rdma-trace record` "
		"after the launcher, right before the program.";

	if (lifetime->signal > 0 || lifetime->exit_status > 0) {
		how = lifetime->signal > 0 ? "was killed by signal {2}[ ({3})]" :
					     "exited with status {4}";
		fix = "Look at that process's own output, and at its core dump if it left one.";
	}
	if (lifetime->signal == SIGKILL)
		fix = "Find out who killed it: `dmesg` on its host shows whether memory ran out.";
	return found(
		process->last_work,
		"the process {0} at {1}, while its peers still needed it[. {5}]", fix, PHRASE(how),
		TIME(lifetime->ended), INT(lifetime->signal), STR(signal_name(lifetime->signal)),
		INT(lifetime->exit_status),
		PHRASE(process->direct.is_used && !process->direct.was_searched ?
			       "It worked without verbs, so an error completion just before may have been missed" :
			       NULL));
}

/* Whether it has a receive posted for a peer that has none, as a receiver on demand does. */
static bool awaits_message(const struct wait_trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->process);

	for (guint i = 0; i < objects->len; i++) {
		const struct connection *c = connection_of(objects->pdata[i]);

		if (c && c->peer && !c->peer->qp->srq && c->receives > c->received &&
		    c->receives > c->peer->messages && c->peer->receives <= c->peer->received &&
		    source_has_all(c->peer->qp->object.source, EV(post_recv)))
			return true;
	}
	return false;
}

/* A watchdog ends a rank that waits, and that rank is not at fault. */
struct finding *timed_out(struct wait_trouble *t)
{
	const struct outcome *outcome = outcome_of(t, t->process);
	const struct wait_node *node = node_of(t, t->process);
	bool has_asked = node->blocked && node->blocked->evidence == WAIT_ASKED;

	if (outcome->ending != GAVE_UP || outcome->fault || outcome->saw_error ||
	    final_silence(t->process) < LONG_WAIT ||
	    !(has_asked || node->asks_stranger || (!node->evidence && awaits_message(t))))
		return NULL;
	return found(
		t->process->last_work,
		"the process had waited for {0} for a message[ from {1}] when it ended, so it may have timed out",
		NULL, DURATION(final_silence(t->process)),
		PROCESS(has_asked ? node->blocked->target : NULL));
}

/* Whether the trace shows why the process, or one that it took with it, had been waiting. */
static bool wait_has_cause(const struct wait_trouble *t, const GPtrArray *victims)
{
	const struct wait_node *node = node_of(t, t->process);

	for (guint i = 0; i < victims->len; i++)
		if (outcome_of(t, victims->pdata[i])->fault)
			return true;
	return node->blocked || node->evidence & (WAIT_UNPOLLED | WAIT_NOT_READY);
}

/* It lived on, or only a watchdog ended it. */
static bool hung(const struct outcome *outcome)
{
	return outcome->ending == CUT_OFF || outcome->by_watchdog;
}

struct finding *process_died(struct wait_trouble *t)
{
	const struct outcome *outcome = outcome_of(t, t->process);
	g_autoptr(GPtrArray) victims = NULL;

	if (outcome->ending < GAVE_UP || !t->process->lifetime.ended)
		return NULL;
	/* If several ranks gave up, only one that others waited for is known to be no victim. */
	if (!outcome->fault &&
	    (outcome->saw_error || (outcome->ending == GAVE_UP && outcome->ranks_that_gave_up > 1 &&
				    !node_of(t, t->process)->evidence)))
		return NULL;
	victims = victims_of(t, is_unfinished);
	if (outcome->by_watchdog && !outcome->fault && wait_has_cause(t, victims))
		return NULL;
	return victims->len ? blame_process(t, outcome->fault ?: death(t->process), victims) : NULL;
}

/* A process that was stopped too, as by Ctrl-Z, did not wait. */
static bool waited_out_stop(const void *t, const struct process *other, const struct wait *wait)
{
	return time_stopped(other) < LONG_WAIT && other->last_traffic &&
	       (is_unfinished(t, other, wait) ||
		other->pauses[0] >= time_stopped(AS(wait_trouble, t)->process) / 2);
}

static bool any_fell_silent(const GPtrArray *processes, int64_t time)
{
	for (guint i = 0; i < processes->len; i++) {
		const struct process *process = processes->pdata[i];

		if (MAX(process->pauses[0], final_silence(process)) >= time)
			return true;
	}
	return false;
}

struct finding *process_stopped(struct wait_trouble *t)
{
	const struct process *process = t->process;
	int64_t time = time_stopped(process);
	g_autoptr(GPtrArray) victims = NULL;
	struct finding *finding;

	if (time < LONG_WAIT || !process->last_traffic)
		return NULL;
	victims = victims_of(t, waited_out_stop);
	if (!any_fell_silent(victims, time / 2))
		return NULL;
	finding = found(
		process->last_work,
		"the process was stopped, and so has not polled, from {0} for {1}, while its peers waited for it",
		"Find out what stopped it: SIGSTOP, a debugger, or a read from the terminal. `kill -CONT {2}` continues it.",
		TIME(process->lifetime.stopped), DURATION(time), INT(process->pid));
	/* Its last event counts, not its end: on a busy host a killed process may linger. */
	finding->overcome = process->lifetime.resumed &&
			    process->last_seen - process->lifetime.resumed > LAST_MOMENTS;
	return finding->overcome ? finding : blame_process(t, finding, victims);
}

/* A pause that it has made several times before is part of its work. */
static bool fell_silent(const struct wait_trouble *t, const struct process *process)
{
	return outcome_of(t, process)->ending != FINISHED &&
	       final_silence(process) >= MAX(LONG_WAIT, 2 * process->pauses[PAUSES_KEPT - 1]);
}

struct finding *stopped_polling(struct wait_trouble *t)
{
	const struct outcome *outcome = outcome_of(t, t->process);
	const struct wait_node *node = node_of(t, t->process);
	const struct wait *first = first_wait(node, WAIT_UNPOLLED);
	g_autoptr(GPtrArray) victims = NULL;
	bool waiter_gave_up = false;
	uint64_t messages = 0;

	if (!first || node->blocked || !hung(outcome) || !fell_silent(t, t->process))
		return NULL;
	for (guint i = 0; i < node->waits->len; i++) {
		const struct wait *wait = node->waits->pdata[i];

		if (wait->evidence != WAIT_UNPOLLED)
			continue;
		messages += wait->sender->messages - wait->sender->peer->received;
		waiter_gave_up |= outcome_of(t, wait->waiter)->ending == GAVE_UP;
	}
	/* If a rank gave up for another reason, this one may only have been busy. */
	if (outcome->ranks_that_gave_up > outcome->by_watchdog && !waiter_gave_up)
		return NULL;
	victims = victims_of(t, is_unfinished);
	if (outcome->fault && outcome->fault->cause != CQ_OVERRUN)
		return blame_process(t, outcome->fault, victims);
	return blame_process(
		t,
		cite(found(t->process->last_work,
			   "the process is alive[ and {0}], but has not polled since {1}, for {2}: {3} for it lay waiting, such as one from {4}",
			   STACK_FIX, STR(t->process->lifetime.state),
			   TIME(t->process->last_traffic), DURATION(final_silence(t->process)),
			   COUNT(messages, "message"), PROCESS(first->waiter)),
		     first->sender->last_message),
		victims);
}

/* The sample of its CQ in which messages had long lain when the recording ended, or NULL. */
static const struct event *unpolled_sample(const struct inquiry *q, const struct process *process)
{
	const GPtrArray *objects = objects_of(q, process);

	for (guint i = 0; i < objects->len; i++) {
		const struct object *cq = objects->pdata[i];

		/* A CQ that it had ceased to use is not what the others wait for. */
		if (!cq->freed && NUMBER(cq->sample, messages) > 0 &&
		    process->last_traffic - AS(cq, cq)->last_polled < LONG_WAIT &&
		    last_alive(process) - cq->sample->time >= LONG_WAIT)
			return cq->sample;
	}
	return NULL;
}

static bool has_polled_all(const void *data, const struct process *other, const struct wait *wait)
{
	const struct wait_trouble *t = data;

	return is_unfinished(t, other, wait) && !unpolled_sample(t->q, other);
}

struct finding *stopped_polling_ring(struct wait_trouble *t)
{
	const struct outcome *outcome = outcome_of(t, t->process);
	const struct event *sample = unpolled_sample(t->q, t->process);
	g_autoptr(GPtrArray) victims = NULL;

	if (!sample || !hung(outcome) || outcome->ranks_that_gave_up > outcome->by_watchdog ||
	    !fell_silent(t, t->process))
		return NULL;
	victims = victims_of(t, has_polled_all);
	if (!any_fell_silent(victims, LONG_WAIT))
		return NULL;
	/* It may wait for a rank that has failed, while it polls another CQ. */
	for (guint i = 0; i < victims->len; i++)
		if (outcome_of(t, victims->pdata[i])->saw_error)
			return NULL;
	return blame_process(
		t,
		outcome->fault ?:
				 found(sample,
				       "the process is alive[ and {0}], but has not polled since {1}, for {2}: {3} for it lay waiting",
				       STACK_FIX, STR(t->process->lifetime.state),
				       TIME(t->process->last_traffic ?: sample->time),
				       DURATION(final_silence(t->process)),
				       COUNT(NUMBER(sample, messages), "message")),
		victims);
}

/* Until its retries are used up, a lost clear-to-send or message looks like a late rank. */
static bool may_be_lost(const struct inquiry *q, const struct wait *wait)
{
	if (final_silence(wait->waiter) >= LONGEST_RETRIES * ack_timeout(wait->sender))
		return false;
	for (guint i = 0; i < q->model->ports->len; i++)
		if (AS(fabric_port, q->model->ports->pdata[i])->counts[COUNTER_TIME_OUTS] > 0)
			return q->several_hosts;
	return false;
}

struct finding *stopped_sending(struct wait_trouble *t)
{
	const struct outcome *outcome = outcome_of(t, t->process);
	const struct wait_node *node = node_of(t, t->process);
	const struct wait *wait = first_wait(node, WAIT_ASKED);
	g_autoptr(GPtrArray) victims = NULL;

	if (!wait || node->blocked || node->asks_stranger || !hung(outcome) ||
	    !fell_silent(t, t->process) || outcome_of(t, wait->waiter)->ending == FINISHED ||
	    may_be_lost(t->q, wait))
		return NULL;
	victims = victims_of(t, is_unfinished);
	return blame_process(
		t,
		outcome->fault ?:
				 found(t->process->last_work,
				       "the process is alive[ and {0}], but has posted nothing since {1}, for {2}: it waits for nobody, while {3} waits for its next message",
				       STACK_FIX, STR(t->process->lifetime.state),
				       TIME(t->process->last_traffic ?: t->process->last_seen),
				       DURATION(final_silence(t->process)), PROCESS(wait->waiter)),
		victims);
}

struct finding *waits_in_circle(struct wait_trouble *t)
{
	g_autoptr(GPtrArray) circle =
		fell_silent(t, t->process) ? wait_circle(t->graph, t->process) : NULL;
	g_autoptr(GPtrArray) victims = NULL;
	struct finding *finding;

	if (!circle)
		return NULL;
	for (guint i = 0; i < circle->len; i++) {
		const struct process *member = circle->pdata[i];

		/* All may have asked for messages while one GPU was at work. */
		if (!member->noted || !fell_silent(t, member) ||
		    node_of(t, member)->blocked->evidence == WAIT_ASKED)
			return NULL;
	}
	finding = found(
		t->process->last_work,
		"a circle of waits has stood since {0}, in which each has a message that the next does not take: {1}",
		"Have each post its receives, and poll for them, while it waits for its own sends.",
		TIME(t->process->last_traffic), CIRCLE(circle));
	finding->circle = g_ptr_array_ref(circle);
	for (guint i = 0; i < circle->len; i++)
		cite(finding,
		     node_of(t, AS(process, circle->pdata[i]))->blocked->sender->last_message);
	victims = victims_of(t, is_unfinished);
	g_ptr_array_extend(victims, circle, NULL, NULL);
	return blame_process(t, finding, victims);
}
