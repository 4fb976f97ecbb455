// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "comparisons.h"
#include "providers/queue_reader.h"
#include "verdicts.h"

#define NO_READER "rdma-trace cannot read this provider's queues"

static G_GNUC_PRINTF(4, 5) void judge(const char *check, const struct run *run, bool is_true,
				      const char *format, ...)
{
	g_autofree char *fix =
		g_strdup_printf("Report this, with the folder %s.", run->test_case->name);
	g_autofree char *detail = NULL;
	g_auto(Fault) fault = {};
	va_list args;

	va_start(args, format);
	detail = g_strdup_vprintf(format, args);
	va_end(args);
	if (is_true) {
		verdict_ok(check, "%s", detail);
		return;
	}
	fault_set(&fault, fix, "%s", detail);
	verdict_broken(check, &fault);
}

bool require_run(const char *check, const struct run *run)
{
	if (run->outcome.result == OUTCOME_IMPOSSIBLE)
		verdict_skipped(check, run->outcome.obstacle);
	else if (!run_is_done(run))
		judge(check, run, false, "%s", run->outcome.obstacle);
	return run_is_done(run);
}

void compare_events(const struct run *healthy)
{
	const struct outcome *truth = &healthy->outcome;
	unsigned int sends, receives, completions;

	if (!require_run("events", healthy))
		return;
	sends = run_count(healthy, EV(post_send));
	receives = run_count(healthy, EV(post_recv));
	completions = run_count(healthy, EV(completion));
	judge("events", healthy,
	      sends == truth->sends && receives == truth->receives &&
		      completions == truth->completions,
	      "recorded %u of %u sends, %u of %u receives and %u of %u completions", sends,
	      truth->sends, receives, truth->receives, completions, truth->completions);
}

static void compare_cause(const struct run *run, const char *command, const char *wanted)
{
	const char *name = run->test_case->name, *said = *run->causes ? run->causes : "nothing";
	g_autofree char *failure = run_failure(run);
	g_autofree char *seen = run->outcome.status ? g_strdup_printf(" (%s)", failure) : NULL;

	if (g_str_equal(run->causes, wanted ?: ""))
		judge(name, run, true, "%s finds %s%s", command, said, seen ?: "");
	else
		judge(name, run, false, "%s finds %s, and should find %s%s", command, said,
		      wanted ?: "nothing", seen ?: "");
}

void compare_recorded_cause(const struct run *run)
{
	const char *name = run->test_case->name;
	const struct event *first;
	g_autofree char *failure = run_failure(run);

	if (!require_run(name, run))
		return;
	first = run_event(run, EV(completion_failed), NULL, 0);
	if (run->outcome.status && (NUMBER(first, status) != run->outcome.status ||
				    NUMBER(first, vendor_err) != run->outcome.vendor_err))
		judge(name, run, false, "the recording lacks the program's %s", failure);
	else
		compare_cause(run, "explain", run->test_case->cause);
}

/* The event that has the queue's counts. A CQ and an SRQ are found by the QP that uses them. */
static const struct event *queue_of(const struct run *run, uint32_t qp_num, enum event_id id)
{
	const struct event *qp = run_event(run, EV(live_qp), NUMBER_FIELD(qp_num), qp_num);

	if (id == EV_DUMP(qp_queues))
		return run_event(run, id, NUMBER_FIELD(qp_num), qp_num);
	if (id == EV_DUMP(cq_queue))
		return run_event(run, id, NUMBER_FIELD(cq), NUMBER(qp, recv_cq));
	return run_event(run, id, NUMBER_FIELD(srq), NUMBER(qp, srq));
}

struct count_check {
	const char *name, *words;
	enum event_id event;
	/* Both must have the count. */
	const struct field_name *fields[2];
	/* Into struct outcome, and into struct queue_counts. */
	size_t qp_num, truth;
};

#define PLACES(qp, count) offsetof(struct outcome, qp), offsetof(struct queue_counts, count)

static const struct count_check count_checks[] = {
	{ "sends",
	  "outstanding sends",
	  EV_DUMP(qp_queues),
	  { NUMBER_FIELD(sends), NUMBER_FIELD(unfinished) },
	  PLACES(sender, sends) },
	{ "receives",
	  "posted receives",
	  EV_DUMP(qp_queues),
	  { NUMBER_FIELD(receives) },
	  PLACES(receiver, receives) },
	{ "completions",
	  "unpolled completions",
	  EV_DUMP(cq_queue),
	  { NUMBER_FIELD(completions), NUMBER_FIELD(messages) },
	  PLACES(unpolled_receiver, completions) },
	{ "srq-receives",
	  "receives in an SRQ",
	  EV_DUMP(srq_queue),
	  { NUMBER_FIELD(receives) },
	  PLACES(srq_receiver, srq_receives) },
};

static uint32_t qp_to_count(const struct count_check *check, const struct run *run)
{
	return G_STRUCT_MEMBER(uint32_t, &run->outcome, check->qp_num);
}

static int true_count(const struct count_check *check, const struct run *run)
{
	return G_STRUCT_MEMBER(int, &run->test_case->left, check->truth);
}

/* Gives a verdict only if it is wrong. */
static bool count_is_right(const struct count_check *check, const struct run *run)
{
	const struct event *queue = queue_of(run, qp_to_count(check, run), check->event);
	int truth = true_count(check, run);

	for (size_t i = 0; i < G_N_ELEMENTS(check->fields) && check->fields[i]; i++) {
		int64_t count = number_in(queue, check->fields[i]);

		if (count == truth)
			continue;
		if (count == RDMA_ABSENT)
			judge(check->name, run, false, "dump does not count the %d %s", truth,
			      check->words);
		else
			judge(check->name, run, false,
			      "dump counts %" PRId64 " %s, and there are %d", count, check->words,
			      truth);
		return false;
	}
	return true;
}

static void compare_count(const struct count_check *check, const struct run *idle,
			  const struct run *hang, const struct queue_reader *reader)
{
	if (!run_is_done(idle) || !run_is_done(hang))
		verdict_skipped(check->name, "it needs both dumps");
	else if (!qp_to_count(check, idle))
		verdict_skipped(check->name, "the device has no such queue");
	else if (!reader || (check->event == EV_DUMP(srq_queue) && !reader->srq))
		verdict_skipped(check->name, NO_READER);
	else if (count_is_right(check, idle) && count_is_right(check, hang))
		verdict_ok(check->name, "dump counts %d %s when idle, and %d in the hang",
			   true_count(check, idle), check->words, true_count(check, hang));
}

/* Why the dump cannot name the hang's cause, or NULL. It must still name no other. */
static const char *why_no_cause(const struct run *hang, const struct provider *provider)
{
	if (!provider->queues)
		return NO_READER;
	if (hang->outcome.is_srd)
		return "an SRD QP has no peer for a dump to blame";
	if (!run_event(hang, EV(live_mr), NULL, 0))
		return "without the trace library, a dump cannot tell that two QPs of one process are a pair";
	return NULL;
}

void compare_dumps(const struct run *runs, const struct provider *provider)
{
	const struct run *idle = &runs[CASE_IDLE], *hang = &runs[CASE_HANG];

	if (require_run(idle->test_case->name, idle))
		compare_cause(idle, "dump", NULL);
	if (require_run(hang->test_case->name, hang)) {
		if (!*hang->causes && why_no_cause(hang, provider))
			verdict_skipped(hang->test_case->name, why_no_cause(hang, provider));
		else
			compare_cause(hang, "dump", hang->test_case->cause);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(count_checks); i++)
		compare_count(&count_checks[i], idle, hang, provider->queues);
}
