// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Whom `explain` blames in a job on two hosts, whose clocks are an hour apart. */
#include "tests/unit/unit.h"
#include "explain/triggers.h"
#include "explain/words.h"
#include "model/attempts.h"
#include "model/offsets.h"
#include "script.h"

#define SKEW (3600 * SECOND)
#define NOTHING "$"

static struct script script;

/* End N is rank N, and is connected to end N ^ 1. */
static void begin_job(int ranks)
{
	script_begin(&script);
	script.skew = SKEW;
	for (int end = 0; end < ranks; end++) {
		script.other_device = end >= 4;
		script_open(&script, end, true, false);
		script_noted(&script, end)->pid = 100 + end;
		script_noted(&script, end)->placement.rank = end;
		script_noted(&script, end)->state = "running";
	}
}

#define note(end, key, value) (script_noted(&script, end)->key = (value))
#define note_now(end, key) note(end, key, script.now + (end) % 2 * SKEW)
#define die(end, key, value) (note_now(end, ended_ns), note(end, key, value))

static void pass(int64_t time)
{
	script.now += time;
	for (int host = 0; host < 2; host++)
		script.sources[host].end = script.now + host * SKEW;
}

#define OF_QP(end) N(qp_num, 17 + (end)), N(wr_id, 1)

static void post(int end)
{
	EMIT(&script, end ^ 1, EV(post_recv), N(qp, ID(end ^ 1, QP_ID)), OF_QP(end ^ 1),
	     N(length, 8));
	EMIT(&script, end, EV(post_send), N(qp, ID(end, QP_ID)), OF_QP(end), N(opcode, IBV_WR_SEND),
	     N(length, 8), N(send_flags, 0));
}

static void complete(int end, enum ibv_wc_opcode opcode)
{
	EMIT(&script, end, EV(completion), N(cq, ID(end, CQ_ID)), OF_QP(end), N(opcode, opcode));
}

static void deliver(int end)
{
	post(end);
	complete(end, IBV_WC_SEND);
}

/* The two ends of each pair swap a message. `slow` polls `delay` late. */
static void step(int ranks, int slow, int64_t delay)
{
	for (int end = 0; end < ranks; end++)
		if (end != slow)
			deliver(end);
	for (int end = 0; end < ranks; end++)
		if (end != slow && (end ^ 1) != slow)
			complete(end, IBV_WC_RECV);
	pass(delay);
	if (slow < 0)
		return;
	complete(slow, IBV_WC_RECV);
	deliver(slow);
	complete(slow ^ 1, IBV_WC_RECV);
}

static void begin_work(int ranks)
{
	begin_job(ranks);
	step(ranks, -1, 0);
}

static void describe(GString *text, const struct inquiry *q, const GPtrArray *findings)
{
	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = findings->pdata[i];
		g_autofree char *summary = summary_of(q, finding);
		g_autofree char *affected =
			finding->affected ? processes_in_words(q, finding->affected) : NULL;

		g_free(fix_of(q, finding));
		g_string_append_printf(text, "%s: %s %s%s\n",
				       findings == q->notes ? "note" : cause_names[finding->cause],
				       summary, affected ?: "alone",
				       finding->is_repeat ? " again" : "");
	}
}

/* Lines of "CAUSE: SUMMARY AFFECTED" must match. */
static void expect(const char *pattern)
{
	g_autoptr(GString) text = g_string_new("");
	struct inquiry *q;

	model_finish(script.model);
	q = inquire(script.model, NULL);
	describe(text, q, q->findings);
	describe(text, q, q->advice);
	describe(text, q, q->notes);
	inquiry_free(q);
	model_free(script.model);
	script_free_notes(&script);
	if (!g_regex_match_simple(pattern, text->str, G_REGEX_ANCHORED, 0))
		fail_msg("%s does not match:\n%s", pattern, text->str);
}

static void time_out(int end)
{
	post(end);
	pass(SECOND);
	EMIT(&script, end, EV(completion_failed), N(cq, ID(end, CQ_ID)), OF_QP(end),
	     N(status, IBV_WC_RETRY_EXC_ERR));
	pass(SECOND);
}

static void the_crash_is_blamed_and_not_the_abort_or_the_teardown(void **state)
{
	begin_work(4);
	die(1, signal, 11);
	time_out(0);
	die(0, signal, 6);
	die(2, signal, 15);
	die(3, signal, 15);
	expect("process-died: In rank 1 .*SIGSEGV.* ranks 0, 2-3\n$");
}

static void a_job_that_is_cancelled_has_no_culprit(void **state)
{
	begin_work(4);
	deliver(0);
	for (int end = 0; end < 4; end++) {
		script.notes[end % 2]->interrupted_ns = script.now + end % 2 * SKEW;
		if (end)
			die(end, exit_status, 1);
		else
			die(end, signal, 9);
	}
	expect(NOTHING);
}

static void with_no_status_the_first_to_leave_is_blamed(void **state)
{
	for (int early = 0; early < 2; early++) {
		begin_work(4);
		post(1);
		note_now(0, ended_ns);
		pass(early ? SECOND : MILLISECOND);
		for (int end = 1; end < 4; end++)
			note_now(end, ended_ns);
		expect(early ? "process-died: In rank 0 .*QPs open.* ranks 1-3\n$" : NOTHING);
	}
}

static void a_watchdogs_abort_is_not_the_cause(void **state)
{
	begin_work(4);
	deliver(2);
	pass(60 * SECOND);
	die(2, signal, 6);
	expect("not-polling: In rank 3 .*alive and running.*1 message .* ranks 0-2\n$");
}

static void a_silent_rank_is_blamed_only_on_proof(void **state)
{
	/* It polls without verbs. */
	begin_job(2);
	deliver(0);
	pass(60 * SECOND);
	expect(NOTHING);

	/* Its completion may be among the lost events. */
	begin_work(2);
	deliver(0);
	pass(60 * SECOND);
	source_lacks(&script.sources[1], true);
	expect(NOTHING);

	/* It has often computed for so long. */
	begin_work(2);
	for (int i = 0; i < 4; i++)
		step(2, -1, 50 * SECOND);
	deliver(0);
	pass(10 * SECOND);
	expect(NOTHING);
}

static void one_stopped_rank_is_blamed_but_not_all(void **state)
{
	for (int stopped = 1; stopped <= 2; stopped++) {
		begin_work(2);
		for (int end = 0; end < stopped; end++)
			note_now(end, stopped_ns);
		pass(3 * SECOND);
		expect(stopped == 1 ? "not-polling: In rank 0 .*stopped.*3.0 s.* rank 1\n$" :
				      NOTHING);
	}
}

static void a_stop_is_overcome_only_by_work(void **state)
{
	for (int works = 0; works < 2; works++) {
		begin_work(2);
		note_now(0, stopped_ns);
		pass(30 * SECOND);
		note_now(0, resumed_ns);
		pass(10 * SECOND);
		if (works)
			step(2, -1, 0);
		expect(works ? "note: .*stopped.*\n$" : "not-polling: In rank 0 .*stopped.*\n$");
	}
}

static void a_circle_is_shown(void **state)
{
	begin_work(4);
	deliver(2);
	deliver(3);
	pass(3 * SECOND);
	expect("not-polling: .*circle.*: rank 2 -> rank 3 -> rank 2. ranks 0-1, 3\n$");
}

static void a_straggler_is_named_whatever_the_clocks(void **state)
{
	for (int slow = -1; slow < 4; slow++) {
		g_autofree char *advice = g_strdup_printf(
			"straggler: In rank %d .*about (49..|50) ms a step.*\n$", slow);

		begin_work(4);
		for (int i = 0; i < 20; i++)
			step(4, slow, 50 * MILLISECOND);
		expect(slow < 0 ? NOTHING : advice);
	}
}

static void the_bounds_hold_the_clocks_offset(void **state)
{
	const struct host *hosts = script.hosts;

	begin_work(2);
	for (int i = 0; i < 5000; i++)
		step(2, i % 2, MILLISECOND);
	model_finish(script.model);
	assert_in_range(offset_bound(script.model, &hosts[0], &hosts[1])->ahead, SKEW, SKEW + 5000);
	assert_in_range(-offset_bound(script.model, &hosts[1], &hosts[0])->ahead, SKEW - 5000,
			SKEW);
	model_free(script.model);
	script_free_notes(&script);
}

/* As on Soft-RoCE, or if the sender is preempted: the peer polls before the post returns. */
static void a_late_post_does_not_spoil_the_bounds(void **state)
{
	const struct host *hosts = script.hosts;
	struct offset_range range;

	begin_work(2);
	EMIT(&script, 1, EV(post_recv), N(qp, ID(1, QP_ID)), OF_QP(1), N(length, 8));
	complete(1, IBV_WC_RECV);
	pass(SECOND);
	deliver(0);
	model_finish(script.model);
	range = offset_range(offset_bound(script.model, &hosts[0], &hosts[1]),
			     offset_bound(script.model, &hosts[1], &hosts[0]));
	assert_in_range(SKEW, range.least, range.most);
	assert_in_range(offset_bound(script.model, &hosts[0], &hosts[1])->ahead, SKEW - MILLISECOND,
			SKEW + MILLISECOND);
	model_free(script.model);
	script_free_notes(&script);
}

static void a_time_out_between_living_ranks_is_packet_loss(void **state)
{
	begin_work(4);
	time_out(0);
	time_out(2);
	expect("packet-loss: In rank 0 .* between port 1 of rxe0 on left and .* right. ranks 1-3\n$");
}

static void refuse_step(int end, enum ibv_qp_state to)
{
	EMIT(&script, end, EV(modify_qp_failed), N(qp, ID(end, QP_ID)), N(qp_num, 17 + end),
	     N(qp_type, IBV_QPT_RC), N(old_state, IBV_QPS_RESET), N(qp_state, to),
	     N(attr_mask, IBV_QP_STATE));
}

/* The two checks word their findings with one pattern. */
static void only_the_same_mistake_is_a_repeat(void **state)
{
	begin_job(6);
	refuse_step(0, IBV_QPS_RTS);
	refuse_step(2, IBV_QPS_INIT);
	refuse_step(4, IBV_QPS_RTS);
	expect(".* rank 0 .* RTS. alone\n.* rank 2 .* without .* alone\n.* rank 4 .* again\n$");
}

static void losses_that_share_a_device_name_it(void **state)
{
	begin_work(6);
	time_out(0);
	time_out(5);
	expect("packet-loss: .* at port 1 of rxe0 on left, which 2 such connections share.*\n$");
}

static void a_launcher_that_succeeds_has_no_dead_rank(void **state)
{
	begin_work(4);
	deliver(1);
	for (int end = 0; end < 4; end++) {
		script.notes[end % 2]->exit_status = 0;
		note_now(end, ended_ns);
		pass(SECOND);
	}
	expect(NOTHING);
}

/* Ends 0 and 3 are ranks 0 and 1 at first. Ends 2 and 1 follow, and name the QPs of those. */
static void begin_two_attempts(void)
{
	static const int order[] = { 0, 3, 2, 1 };

	script_begin(&script);
	for (int i = 0; i < 4; i++) {
		note(order[i], pid, 100 + order[i]);
		note(order[i], placement.rank, order[i] % 2);
		script_open(&script, order[i], true, false);
		if (i != 1)
			continue;
		note(0, ended_ns, script.now);
		note(0, signal, SIGKILL);
		note(3, ended_ns, script.now);
		pass(10 * SECOND);
	}
}

static void attempts_are_not_joined(void **state)
{
	for (int restarts = 0; restarts < 2; restarts++) {
		begin_two_attempts();
		note(1, placement.restarts, restarts);
		note(2, placement.restarts, restarts);
		model_finish(script.model);
		assert_int_equal(script.model->jobs->len, 1 + restarts);
		for (guint i = 0; i < 4; i++)
			assert_int_equal(!AS(qp, script.model->qps->pdata[i])->connection->target,
					 restarts);
		model_free(script.model);
		script_free_notes(&script);
	}
}

static void a_death_has_no_victims_in_the_next_attempt(void **state)
{
	begin_two_attempts();
	note(1, placement.restarts, 1);
	note(2, placement.restarts, 1);
	note(3, exit_status, 0);
	expect(NOTHING);
}

static void runs_make_attempts(void **state)
{
	/* Each run is its rank, its folder's number, its start and end, and its attempt. */
	static const int32_t cases[][6][5] = {
		/* Rank 1's clock is far ahead. */
		{ { 0, 1, 0, 9, 1 },
		  { 0, 2, 10, 19, 2 },
		  { 1, 1, 50, 59, 1 },
		  { 1, 2, 60, 69, 2 } },
		/* Rank 1 missed the first attempt, and starts the second. */
		{ { 0, 1, 0, 9, 1 }, { 1, 1, 10, 19, 2 }, { 0, 2, 11, 19, 2 } },
		/* Rank 1 missed the second of three. */
		{ { 0, 1, 0, 9, 1 },
		  { 1, 1, 1, 9, 1 },
		  { 0, 2, 10, 19, 2 },
		  { 1, 2, 20, 29, 3 },
		  { 0, 3, 21, 29, 3 } },
		/* Rank 1 lives on. */
		{ { 0, 1, 0, 9, 1 }, { 1, 1, 1, 19, 1 }, { 0, 2, 10, 19, 2 } },
		/* A rank's script records two programs at once. */
		{ { 0, 1, 0, 9, 1 }, { 0, 2, 1, 9, 1 }, { 1, 1, 0, 9, 1 } },
		/* A client and a server whose clocks differ. */
		{ { -1, 1, 0, 9, 1 }, { -1, 1, 50, 59, 1 } },
		/* Two pods share a volume, and both are restarted. */
		{ { -1, 1, 0, 9, 1 },
		  { -1, 2, 1, 9, 1 },
		  { -1, 3, 10, 19, 2 },
		  { -1, 4, 11, 19, 2 } },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GPtrArray) all = g_ptr_array_new();
		struct run runs[G_N_ELEMENTS(cases[0])];

		for (const int32_t(*row)[5] = cases[i]; (*row)[1]; row++) {
			runs[all->len] = (struct run){ (*row)[0], (*row)[1], .start = (*row)[2],
						       .end = (*row)[3] };
			g_ptr_array_add(all, &runs[all->len]);
		}
		attempts_number(all);
		for (guint j = 0; j < all->len; j++)
			if (runs[j].attempt != cases[i][j][4])
				fail_msg("run %u of case %zu is of attempt %d", j, i,
					 runs[j].attempt);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(attempts_are_not_joined),
		cmocka_unit_test(a_death_has_no_victims_in_the_next_attempt),
		cmocka_unit_test(runs_make_attempts),
		cmocka_unit_test(the_crash_is_blamed_and_not_the_abort_or_the_teardown),
		cmocka_unit_test(a_job_that_is_cancelled_has_no_culprit),
		cmocka_unit_test(with_no_status_the_first_to_leave_is_blamed),
		cmocka_unit_test(a_watchdogs_abort_is_not_the_cause),
		cmocka_unit_test(a_silent_rank_is_blamed_only_on_proof),
		cmocka_unit_test(one_stopped_rank_is_blamed_but_not_all),
		cmocka_unit_test(a_stop_is_overcome_only_by_work),
		cmocka_unit_test(a_circle_is_shown),
		cmocka_unit_test(a_straggler_is_named_whatever_the_clocks),
		cmocka_unit_test(the_bounds_hold_the_clocks_offset),
		cmocka_unit_test(a_late_post_does_not_spoil_the_bounds),
		cmocka_unit_test(a_time_out_between_living_ranks_is_packet_loss),
		cmocka_unit_test(only_the_same_mistake_is_a_repeat),
		cmocka_unit_test(losses_that_share_a_device_name_it),
		cmocka_unit_test(a_launcher_that_succeeds_has_no_dead_rank),
	};

	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
