// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the diagnoses assume of a device, and no source confirms. */
#include "comparisons.h"
#include "model/counters.h"
#include "providers/queue_reader.h"
#include "verdicts.h"

enum answer {
	HOLDS,
	DOES_NOT_HOLD,
	CANNOT_BE_TRIED
};

struct evidence {
	const struct run *run, *idle;
	const struct provider *provider;
	/* What was observed, or why nothing could be. */
	char seen[256];
};

static G_GNUC_PRINTF(3, 4) enum answer
	answer(struct evidence *e, enum answer answer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_vsnprintf(e->seen, sizeof(e->seen), format, args);
	va_end(args);
	return answer;
}

static enum answer holds_if(bool is_true)
{
	return is_true ? HOLDS : DOES_NOT_HOLD;
}

/* By how much it rose between the looks of a dump. */
static int64_t counted(const struct run *run, enum counter_kind kind)
{
	const struct event *process = run_event(run, EV_DUMP(process), NULL, 0);

	return port_count(
		process ? port_in_notes(process->source, run->outcome.device, run->outcome.port) :
			  NULL,
		kind);
}

static enum answer rnr_retries_count(struct evidence *e)
{
	int64_t retries = counted(e->run, COUNTER_RNR),
		time_outs = counted(e->run, COUNTER_TIME_OUTS);

	if (retries == RDMA_ABSENT)
		return answer(e, CANNOT_BE_TRIED,
			      "the port has no such counter that rdma-trace knows");
	if (counted(e->idle, COUNTER_RNR) > 0 || counted(e->idle, COUNTER_TIME_OUTS) > 0)
		return answer(e, CANNOT_BE_TRIED, "other users of the port move its counters");
	return answer(e, holds_if(retries > 0 && time_outs <= 0),
		      "it counted %" PRId64 " RNR retries and %" PRId64 " time-outs", retries,
		      MAX(time_outs, 0));
}

static enum answer partitions_time_out(struct evidence *e)
{
	const struct outcome *outcome = &e->run->outcome;
	g_autofree char *failure = run_failure(e->run);

	if (!outcome->status)
		return answer(e, DOES_NOT_HOLD, "the send %s",
			      outcome->completions ? "succeeded" : "did not complete");
	return answer(e, holds_if(outcome->status == IBV_WC_RETRY_EXC_ERR),
		      "%s, and explain finds %s", failure,
		      *e->run->causes ? e->run->causes : "nothing");
}

static enum answer polled_errors_stay(struct evidence *e)
{
	const struct outcome *outcome = &e->run->outcome;
	const struct event *error =
		run_event(e->run, EV(direct_error), NUMBER_FIELD(qp_num), outcome->sender);
	g_autofree char *failure = run_failure(e->run);

	if (!e->provider->queues || !e->provider->queues->ring)
		return answer(e, CANNOT_BE_TRIED, "rdma-trace looks for none on this provider");
	if (!error)
		return answer(e, DOES_NOT_HOLD, "the dump lacks %s", failure);
	if (NUMBER(error, status) != outcome->status ||
	    NUMBER(error, vendor_err) != outcome->vendor_err)
		return answer(e, DOES_NOT_HOLD,
			      "the dump has status %" PRId64 ", vendor_err %#" PRIx64 " for %s",
			      NUMBER(error, status), NUMBER(error, vendor_err), failure);
	return answer(e, HOLDS, "the dump has %s", failure);
}

static enum answer kernel_sees_failure(struct evidence *e)
{
	const struct event *qp =
		run_event(e->run, EV_DUMP(kernel_qp), NUMBER_FIELD(qp_num), e->run->outcome.sender);

	if (e->run->outcome.is_srd)
		return answer(e, CANNOT_BE_TRIED, "it needs RC");
	if (!qp)
		return answer(e, CANNOT_BE_TRIED, "the kernel does not list the QP");
	return answer(e, holds_if(g_str_equal(TEXT(qp, qp_state), "IBV_QPS_ERR")), "it is in %s",
		      TEXT(qp, qp_state));
}

static const struct assumption {
	const char *name, *claim;
	enum case_id needs;
	enum answer (*try)(struct evidence *e);
} assumptions[] = {
	{ "rnr-counter", "a port counts the RNR retries of rnr_retry 7, and not as time-outs",
	  CASE_HANG, rnr_retries_count },
	{ "partition", "a send to another partition times out", CASE_PARTITION,
	  partitions_time_out },
	{ "polled-error", "a polled error can still be read from its CQ", CASE_POLLED_ERROR,
	  polled_errors_stay },
	{ "failed-qp", "the kernel knows that the device has failed a QP", CASE_POLLED_ERROR,
	  kernel_sees_failure },
};

static void try_assumption(const struct assumption *a, struct evidence *e)
{
	enum answer result = run_is_done(e->run) ?
				     a->try(e) :
				     answer(e, CANNOT_BE_TRIED, "%s", e->run->outcome.obstacle);
	g_auto(Fault) fault = {};

	if (e->run->outcome.result == OUTCOME_FAILED) {
		require_run(a->name, e->run);
	} else if (result == HOLDS) {
		verdict_ok(a->name, "holds: %s (%s)", a->claim, e->seen);
	} else if (result == DOES_NOT_HOLD) {
		fault_set(&fault, "Report this: a diagnosis relies on it.",
			  "does not hold: %s (%s)", a->claim, e->seen);
		verdict_warning(a->name, &fault);
	} else {
		g_autofree char *why =
			g_strdup_printf("cannot be tried here: %s (%s)", a->claim, e->seen);

		verdict_skipped(a->name, why);
	}
}

void try_assumptions(const struct run *runs, const struct provider *provider)
{
	for (const struct assumption *a = assumptions; a < assumptions + G_N_ELEMENTS(assumptions);
	     a++)
		try_assumption(a,
			       &(struct evidence){ &runs[a->needs], &runs[CASE_IDLE], provider });
}
