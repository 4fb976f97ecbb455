// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Whom `explain` blames in the dumps of a job. */
#include "tests/unit/unit.h"

#include "explain/finding.h"
#include "explain/triggers.h"
#include "explain/words.h"
#include "script.h"

#define RANKS 4

static struct script script;

struct look {
	int unfinished, receives, messages;
	bool moved;
	const char *state;
	/* The function that its main thread is in; NULL for no stack. */
	const char *call;
};

static void add_stack(int end, const char *call)
{
	const char *module = g_str_has_prefix(call, "MPI_") ? "libmpi.so.40" : "app";

	*noted_frame_add(script.notes[end % 2]->frames) =
		(struct noted_frame){ 1 + end / 2, 0, call, module, "" };
	EMIT(&script, end, EV_DUMP(thread_stack), N(thread, 100 + end), N(samples, 5),
	     N(frame, 1 + end / 2));
	EMIT(&script, end, EV_DUMP(thread), N(thread, 100 + end), T(state, "R"));
}

/* Rank N has end N, which is connected to end N ^ 1. */
static struct inquiry *judge_job(const struct look *ranks, int64_t length)
{
	script_begin(&script);
	for (int end = 0; end < RANKS; end++) {
		script_open(&script, end, true, false);
		script_noted(&script, end)->pid = 100 + end;
		script_noted(&script, end)->placement.rank = end;
	}
	for (int end = 0; end < RANKS; end++) {
		const struct look *rank = &ranks[end];

		script.sources[end % 2].recorded[EV_DUMP(process)] = true;
		script.pid = 100 + end;
		if (rank->call)
			add_stack(end, rank->call);
		EMIT(&script, end, EV_DUMP(cq_queue), N(cq, ID(end, CQ_ID)),
		     N(waiting, rank->messages), N(messages, rank->messages), N(moved, 0));
		EMIT(&script, end, EV_DUMP(qp_queues), N(qp, ID(end, QP_ID)),
		     N(unfinished, rank->unfinished), N(sends_moved, rank->moved),
		     N(receives, rank->receives), N(receives_moved, 0), N(needs_receive, 1),
		     N(length, length));
		EMIT(&script, end, EV_DUMP(process), N(pid, 100 + end),
		     T(state, rank->state ?: "S"), N(pause_ns, SECOND), N(cpu_ns, 0),
		     N(changes, 0));
	}
	model_finish(script.model);
	return inquire(script.model, NULL);
}

static void end_job(struct inquiry *q)
{
	inquiry_free(q);
	model_free(script.model);
	script_free_notes(&script);
}

/* Expects one finding or advice that has these words, or with NO_CAUSE neither. */
static void expect(const struct look *ranks, int64_t length, enum cause cause, int culprit,
		   unsigned int affected, const char *words)
{
	struct inquiry *q = judge_job(ranks, length);

	assert_int_equal(q->findings->len, cause != NO_CAUSE && cause != STRAGGLER);
	assert_int_equal(q->advice->len, cause == STRAGGLER);
	if (cause != NO_CAUSE) {
		const struct finding *finding =
			(cause == STRAGGLER ? q->advice : q->findings)->pdata[0];
		g_autofree char *summary = summary_of(q, finding);
		g_autoptr(GPtrArray) notes = notes_in_words(q);

		assert_int_equal(finding->cause, cause);
		assert_int_equal(finding->process->rank, culprit);
		assert_int_equal(finding->affected ? finding->affected->len : 0, affected);
		if (!strstr(summary, words))
			fail_msg("%s", summary);
		assert_int_equal(notes->len, 0);
	}
	end_job(q);
}

#define JOB(...) ((const struct look[RANKS]){ __VA_ARGS__ })
#define EXPECT_NONE(ranks, length) expect(ranks, length, NO_CAUSE, 0, 0, NULL)

static void the_rank_with_no_receive_is_blamed(void **state)
{
	expect(JOB({ .unfinished = 1 }, { .state = "T" }), 64, RECEIVER_NOT_READY, 1, 1,
	       "is stopped");
}

static void what_moves_or_may_be_under_way_is_no_finding(void **state)
{
	EXPECT_NONE(JOB({ .unfinished = 1, .moved = true }), 64);
	EXPECT_NONE(JOB({ .unfinished = 1 }, { .receives = 1 }), 64);
	EXPECT_NONE(JOB({ .unfinished = 1 }), 1 << 30);
}

static void a_circle_is_one_finding(void **state)
{
	expect(JOB({ .unfinished = 1 }, { .unfinished = 1 }), 64, RECEIVER_NOT_READY, 0, 1,
	       "rank 0 -> rank 1 -> rank 0");
}

static void unpolled_messages_count_only_if_a_peer_waits(void **state)
{
	expect(JOB([2] = { .messages = 3, .receives = 9, .state = "R" }), 64, STRAGGLER, 2, 1,
	       "In rank 2 (process 102 on left), the process is running while rank 3 ");
	EXPECT_NONE(JOB({ .messages = 3 }, { .messages = 1 }), 64);
	EXPECT_NONE(JOB({ .messages = 3 }, { .moved = true }), 64);
	EXPECT_NONE(JOB({ .messages = 3, .moved = true }), 64);
}

static void receives_that_are_used_up_but_unpolled_hold_a_sender_up(void **state)
{
	expect(JOB({ .unfinished = 1 }, { .receives = 2, .messages = 2 }), 64, STRAGGLER, 1, 1,
	       "2 messages");
}

/* UCX leaves the messages of a transport that it does not use now. */
static void a_rank_that_waits_is_not_late_for_an_unpolled_message(void **state)
{
	const struct look waits = { .receives = 9, .call = "MPI_Allreduce" };
	const struct look leaves = { .receives = 2, .messages = 2, .call = "MPI_Allreduce" };

	expect(JOB(leaves, waits, { .call = "load_batch" }, waits), 64, STRAGGLER, 2, 3,
	       "load_batch");
	EXPECT_NONE(JOB(leaves, waits, waits, waits), 64);
	expect(JOB(leaves, { .unfinished = 1, .call = "MPI_Allreduce" }, waits, waits), 64,
	       STRAGGLER, 0, 1, "2 messages");
}

static void only_a_stopped_rank_or_a_circle_is_not_polling(void **state)
{
	const struct look full = { .unfinished = 1, .receives = 2, .messages = 2 };

	expect(JOB({ .messages = 3, .state = "S" }), 64, STRAGGLER, 0, 1, "is asleep");
	expect(JOB({ .messages = 3, .state = "D" }), 64, STRAGGLER, 0, 1, "in the kernel");
	expect(JOB({ .messages = 3, .state = "T" }), 64, NOT_POLLING, 0, 1, "is stopped");
	expect(JOB({ .messages = 3, .state = "t" }), 64, NOT_POLLING, 0, 1, "by a debugger");
	expect(JOB(full, full), 64, NOT_POLLING, 0, 1, "rank 0 -> rank 1 -> rank 0");
}

/* Rank 1 is idle, but its send is stuck for a reason that the straggler does not explain. */
static void a_straggler_hides_no_stuck_send(void **state)
{
	struct inquiry *q =
		judge_job(JOB({ .messages = 1, .receives = 9 }, { .unfinished = 1 }), 64);
	g_autoptr(GPtrArray) notes = notes_in_words(q);

	assert_int_equal(q->advice->len, 1);
	assert_int_equal(notes->len, 1);
	assert_non_null(strstr(notes->pdata[0], "1 outstanding send"));
	end_job(q);
}

static void a_stopped_rank_with_nothing_to_poll_is_a_note(void **state)
{
	struct inquiry *q = judge_job(JOB([2] = { .state = "T" }), 64);
	g_autoptr(GPtrArray) notes = notes_in_words(q);

	assert_int_equal(q->findings->len, 0);
	assert_int_equal(notes->len, 1);
	assert_true(
		g_pattern_match_simple("In rank 2 (*), the process is stopped;*", notes->pdata[0]));
	end_job(q);
}

static void many_notes_of_one_kind_hide_no_other(void **state)
{
	struct inquiry *q = judge_job(JOB([2] = { .state = "T" }), 64);
	g_autoptr(GPtrArray) notes = NULL;

	for (int i = 0; i < 60; i++) {
		g_ptr_array_insert(q->notes, 0, found(NULL, "note {0}", NULL, INT(i / 2)));
		g_ptr_array_add(q->all, q->notes->pdata[0]);
	}
	notes = notes_in_words(q);
	assert_int_equal(notes->len, 10);
	assert_non_null(strstr(notes->pdata[8], "is stopped"));
	assert_string_equal(notes->pdata[9], "Notes like these that are not shown: 22.");
	end_job(q);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_rank_with_no_receive_is_blamed),
		cmocka_unit_test(what_moves_or_may_be_under_way_is_no_finding),
		cmocka_unit_test(a_circle_is_one_finding),
		cmocka_unit_test(unpolled_messages_count_only_if_a_peer_waits),
		cmocka_unit_test(receives_that_are_used_up_but_unpolled_hold_a_sender_up),
		cmocka_unit_test(a_rank_that_waits_is_not_late_for_an_unpolled_message),
		cmocka_unit_test(only_a_stopped_rank_or_a_circle_is_not_polling),
		cmocka_unit_test(a_straggler_hides_no_stuck_send),
		cmocka_unit_test(a_stopped_rank_with_nothing_to_poll_is_a_note),
		cmocka_unit_test(many_notes_of_one_kind_hide_no_other),
	};

	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
