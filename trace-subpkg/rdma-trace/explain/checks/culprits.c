// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* One process that the others need: process-died, not-polling. */
#include <signal.h>

#include "explain/checks.h"
#include "explain/waits.h"

/* A launcher continues a stopped rank, and kills it within this time. */
#define LAST_MOMENTS (5 * SECOND)

#define STACK_FIX \
	"Take its stack while it hangs, with `gdb -p PID -batch -ex 'thread apply all bt'`."

typedef bool victim_test(const struct trouble *t, const struct standing *other);

static const GPtrArray *senders_that_need(const struct trouble *t)
{
	return indexed(t->q, SENDERS_THAT_NEED, t->process->index, 0);
}

static bool is_unfinished(const struct trouble *t, const struct standing *other)
{
	return other->ending != FINISHED && (other->ending != CRASHED || other->saw_error);
}

/* In a job each rank needs all others. Elsewhere only outstanding work shows a need. */
static GPtrArray *victims_of(const struct trouble *t, victim_test *is_victim)
{
	const struct job *job = t->process->job;
	const GPtrArray *candidates = job ? job->processes : senders_that_need(t);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GPtrArray *victims = g_ptr_array_new();

	for (guint i = 0; i < candidates->len; i++) {
		struct process *other = job ? candidates->pdata[i] : owner_of(candidates->pdata[i]);

		if (other != t->process && is_victim(t, standing_of(t, other)) &&
		    g_hash_table_add(seen, other))
			g_ptr_array_add(victims, other);
	}
	return victims;
}

/* A victim is listed once, under the first root cause, and is not judged itself. */
static struct finding *blame(struct trouble *t, struct finding *finding, const GPtrArray *victims)
{
	const GPtrArray *senders = senders_that_need(t);
	const struct connection *sender = senders->len ? senders->pdata[0] : NULL;

	standing_of(t, t->process)->root = finding;
	standing_of(t, t->process)->blamed = t->process;
	for (guint i = 0; i < victims->len; i++) {
		struct standing *victim = standing_of(t, victims->pdata[i]);

		/* One with the same fault is a culprit too. */
		if (victim->root ||
		    (finding->filed && victim->fault && victim->fault->cause == finding->cause))
			continue;
		victim->root = finding;
		victim->blamed = t->process;
		finding_add_affected(finding, victim->process);
	}
	if (sender && !finding->filed)
		cite(finding, sender->awaited ?: sender->last_message, sender->peer->ready);
	return finding;
}

static const char *signal_name(int number)
{
	static const char *const names[] = {
		[SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGILL] = "SIGILL",
		[SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
		[SIGKILL] = "SIGKILL", [SIGSEGV] = "SIGSEGV", [SIGPIPE] = "SIGPIPE",
		[SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU",
	};

	return (size_t)number < G_N_ELEMENTS(names) ? names[number] : NULL;
}

static struct finding *death(const struct process *process)
{
	const struct fate *fate = &process->fate;
	const char *how = "ended with its QPs open";
	const char *fix =
		"Look at its output and its core dump. For the signal, put `rdma-trace record` "
		"after the launcher, right before the program.";

	if (fate->signal > 0 || fate->exit_status > 0) {
		how = fate->signal > 0 ? "was killed by signal {2}[ ({3})]" :
					 "exited with status {4}";
		fix = "Look at that process's own output, and at its core dump if it left one.";
	}
	if (fate->signal == SIGKILL)
		fix = "Find out who killed it: `dmesg` on its host shows whether memory ran out.";
	return found(process->last_work, "the process {0} at {1}, while its peers still needed it",
		     fix, PHRASE(how), TIME(fate->ended), INT(fate->signal),
		     STR(signal_name(fate->signal)), INT(fate->exit_status));
}

static size_t quitters_beside(const struct trouble *t)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(t->waits->quitters, t->process->job));
}

struct finding *process_died(struct trouble *t)
{
	const struct standing *standing = standing_of(t, t->process);
	g_autoptr(GPtrArray) victims = NULL;

	if (standing->ending < GAVE_UP || !t->process->fate.ended)
		return NULL;
	/* Of several that gave up, only one that left work undone can be told from its victims. */
	if (!standing->fault &&
	    (standing->saw_error ||
	     (standing->ending == GAVE_UP && quitters_beside(t) > 1 && !senders_that_need(t)->len)))
		return NULL;
	victims = victims_of(t, is_unfinished);
	return victims->len ? blame(t, standing->fault ?: death(t->process), victims) : NULL;
}

/* Not if it was stopped too, as by Ctrl-Z. */
static bool waited_out_stop(const struct trouble *t, const struct standing *other)
{
	const struct process *process = other->process;

	return time_stopped(process) < LONG_WAIT && process->last_traffic &&
	       (is_unfinished(t, other) || process->pauses[0] >= time_stopped(t->process) / 2);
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

struct finding *process_stopped(struct trouble *t)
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
		TIME(process->fate.stopped), DURATION(time), INT(process->pid));
	/* Not by its end: on a busy host, one that was killed may linger. */
	finding->overcome =
		process->fate.resumed && process->last_seen - process->fate.resumed > LAST_MOMENTS;
	return finding->overcome ? finding : blame(t, finding, victims);
}

/* A pause that it has made several times before is part of its work. */
static bool fell_silent(const struct standing *standing)
{
	const struct process *process = standing->process;

	return standing->ending != FINISHED &&
	       final_silence(process) >= MAX(LONG_WAIT, 2 * process->pauses[PAUSES_KEPT - 1]);
}

static const GPtrArray *blocked_senders(const struct trouble *t, const struct process *process)
{
	return indexed(t->q, BLOCKED_SENDERS_OF, process->index, 0);
}

struct finding *stopped_polling(struct trouble *t)
{
	const struct standing *standing = standing_of(t, t->process);
	const GPtrArray *senders = senders_that_need(t);
	const struct connection *first = NULL;
	g_autoptr(GPtrArray) victims = NULL;
	bool made_one_quit = false;
	uint64_t messages = 0;

	if (standing->ending != CUT_OFF || !fell_silent(standing) ||
	    blocked_senders(t, t->process)->len)
		return NULL;
	for (guint i = 0; i < senders->len; i++) {
		const struct connection *sender = senders->pdata[i];

		if (!lies_unpolled(t->q, sender))
			continue;
		first = first ?: sender;
		messages += sender->messages - sender->peer->received;
		made_one_quit |= standing_of(t, owner_of(sender))->ending == GAVE_UP;
	}
	/* If a rank gave up for another reason, this one may only have been busy. */
	if (!first || (quitters_beside(t) && !made_one_quit))
		return NULL;
	victims = victims_of(t, is_unfinished);
	if (standing->fault && standing->fault->cause != CQ_OVERRUN)
		return blame(t, standing->fault, victims);
	return blame(
		t,
		cite(found(t->process->last_work,
			   "the process is alive[ and {0}], but has not polled since {1}, for {2}: {3} for it lay waiting, such as one from {4}",
			   STACK_FIX, STR(t->process->fate.state), TIME(t->process->last_traffic),
			   DURATION(final_silence(t->process)), COUNT(messages, "message"),
			   PROCESS(owner_of(first))),
		     first->last_message),
		victims);
}

/* Follows the first wait of each. NULL unless that leads back to the start. */
static GPtrArray *circle_from(const struct trouble *t)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) circle = g_ptr_array_new();
	struct process *process = t->process;

	while (g_hash_table_add(seen, process)) {
		const GPtrArray *senders = blocked_senders(t, process);

		if (!senders->len || !process->noted || !fell_silent(standing_of(t, process)))
			return NULL;
		g_ptr_array_add(circle, process);
		process = owner_of(AS(connection, senders->pdata[0])->peer);
	}
	return process == t->process ? g_steal_pointer(&circle) : NULL;
}

struct finding *waits_in_circle(struct trouble *t)
{
	GPtrArray *circle = circle_from(t);
	g_autoptr(GPtrArray) victims = NULL;
	struct finding *finding;

	if (!circle)
		return NULL;
	finding = found(
		t->process->last_work,
		"a circle of waits has stood since {0}, in which each has a message that the next does not take: {1}",
		"Have each post its receives, and poll for them, while it waits for its own sends.",
		TIME(t->process->last_traffic), CIRCLE(circle));
	finding->circle = circle;
	victims = victims_of(t, is_unfinished);
	for (guint i = 0; i < circle->len; i++) {
		cite(finding,
		     AS(connection, blocked_senders(t, circle->pdata[i])->pdata[0])->last_message);
		g_ptr_array_add(victims, circle->pdata[i]);
	}
	return blame(t, finding, victims);
}
