// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Seeded property tests. A simulated device knows which completion ends each
 * request, and the model must find the same from the events alone.
 */
#include <stdlib.h>

#include "tests/unit/unit.h"
#include "explain/triggers.h"
#include "script.h"

#define SEEDS 300
#define REQUESTS 400

struct run {
	struct script script;
	GRand *random;
	enum direction direction;
	bool signals_all, shared;
	/* A request's length is its number. */
	uint64_t wr_id[REQUESTS];
	bool signalled[REQUESTS];
	int64_t posted_at[REQUESTS], expected[REQUESTS], found[REQUESTS];
};

static void note_end(void *context, const struct queue *queue, const struct request *request,
		     const struct event *completion)
{
	struct run *run = context;

	assert_int_equal(run->found[request->length], 0);
	run->found[request->length] = completion ? completion->time : RDMA_ABSENT;
}

static int below(struct run *run, int limit)
{
	return g_rand_int_range(run->random, 0, limit);
}

/* wr_ids are taken modulo `ids`. */
static void begin(struct run *run, int seed, enum direction direction, int ids)
{
	int signal_one_in;

	*run = (struct run){ .random = g_rand_new_with_seed(seed), .direction = direction };
	run->signals_all = !below(run, 4);
	run->shared = direction == RECV && below(run, 2);
	signal_one_in = 1 + below(run, 8);
	for (int i = 0; i < REQUESTS; i++) {
		run->wr_id[i] = i % ids;
		run->signalled[i] = direction == RECV || run->signals_all || i == REQUESTS - 1 ||
				    !below(run, signal_one_in);
	}
	script_begin(&run->script);
	run->script.model->watcher = (struct watcher){ .ended = note_end, .context = run };
	script_open(&run->script, 0, run->signals_all, run->shared);
}

static void post(struct run *run, int i)
{
#define ITS_FIELDS N(wr_id, run->wr_id[i]), N(length, i)
	if (run->shared)
		EMIT(&run->script, 0, EV(post_srq_recv), N(srq, SRQ_ID), ITS_FIELDS);
	else if (run->direction == RECV)
		EMIT(&run->script, 0, EV(post_recv), N(qp, QP_ID), N(qp_num, 17), ITS_FIELDS);
	else
		EMIT(&run->script, 0, EV(post_send), N(qp, QP_ID), N(qp_num, 17), ITS_FIELDS,
		     N(opcode, IBV_WR_RDMA_WRITE),
		     N(send_flags, run->signalled[i] && !run->signals_all ? IBV_SEND_SIGNALED : 0));
	run->posted_at[i] = run->script.now;
}

/* Completes the first signalled request from `first` on, and returns the one after it. */
static int complete(struct run *run, int first)
{
	int last = first;

	while (!run->signalled[last])
		last++;
	EMIT(&run->script, 0, EV(completion), N(cq, CQ_ID), N(qp_num, 17),
	     N(wr_id, run->wr_id[last]), N(status, IBV_WC_SUCCESS),
	     N(opcode, run->direction == RECV ? IBV_WC_RECV : IBV_WC_RDMA_WRITE));
	for (int i = first; i <= last; i++)
		run->expected[i] = run->script.now;
	return last + 1;
}

static bool can_complete(const struct run *run, int first, int posted)
{
	while (first < posted && !run->signalled[first])
		first++;
	return first < posted;
}

static const struct queue *finish(struct run *run)
{
	struct qp *qp = model_object(run->script.model, QP_ID, OBJECT_QP);

	model_finish(run->script.model);
	assert_memory_equal(run->found, run->expected, sizeof(run->found));
	return run->shared ? &qp->srq->queue : &qp->queue[run->direction];
}

static void end(struct run *run)
{
	struct inquiry *q = inquire(run->script.model, NULL);

	assert_int_equal(q->findings->len, 0);
	inquiry_free(q);
	model_free(run->script.model);
	g_rand_free(run->random);
}

static int ascending(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static void in_order_with_any_wr_ids(void **state)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		static const int ids[] = { 1, 2, 7, REQUESTS };
		int64_t latencies[REQUESTS];
		int posted = 0, done = 0, peak = 0, timed = 0;
		const struct queue *queue;
		struct run run;

		begin(&run, seed, seed % 3 ? SEND : RECV, ids[seed % ARRAY_SIZE(ids)]);
		while (done < REQUESTS) {
			if (posted == REQUESTS ||
			    (can_complete(&run, done, posted) && below(&run, 2)))
				done = complete(&run, done);
			else
				post(&run, posted++);
			peak = MAX(peak, posted - done);
		}
		queue = finish(&run);
		for (int i = 0; i < REQUESTS; i++)
			if (run.signalled[i])
				latencies[timed++] = run.expected[i] - run.posted_at[i];
		qsort(latencies, timed, sizeof(*latencies), ascending);
		assert_int_equal(queue->peak_depth, peak);
		assert_int_equal(queue->latency.count, timed);
		assert_int_equal(latency_percentile(&queue->latency, 900),
				 latencies[(timed * 9 + 9) / 10 - 1]);
		end(&run);
	}
}

/* The posting thread writes its events late, so the polling thread's come first. */
static void completions_before_their_posts(void **state)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		int written = 0, done = 0;
		struct run run;

		begin(&run, seed, seed % 3 ? SEND : RECV, seed % 2 ? 1 : REQUESTS);
		while (done < REQUESTS || written < REQUESTS) {
			if (done < REQUESTS &&
			    (written == REQUESTS || (done < written + 5 && below(&run, 2))))
				done = complete(&run, done);
			else
				post(&run, written++);
		}
		finish(&run);
		end(&run);
	}
}

/* Two threads post, and write their events in the other order. */
static void posts_out_of_order(void **state)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		struct run run;

		begin(&run, seed, RECV, REQUESTS);
		for (int i = 0; i < REQUESTS; i += 2) {
			int swapped = below(&run, 2);

			post(&run, i + swapped);
			post(&run, i + !swapped);
		}
		for (int done = 0; done < REQUESTS;)
			done = complete(&run, done);
		assert_int_equal(finish(&run)->skipped, 0);
		end(&run);
	}
}

enum {
	CAPACITY = 64,
	STEPS = 1000,
	PERIOD = 1000000
};

enum start {
	ATTACHED,
	LOST_POSTS,
	LOST_COMPLETIONS
};

/* A pipeline: each step completes the oldest request, and posts one. Every latency is the same. */
struct pipeline {
	struct script script;
	enum direction direction;
	int ids, depth;
};

static void pipeline_post(struct pipeline *p, int number)
{
	p->script.now = SECOND * 2 + (int64_t)number * PERIOD;
	if (p->direction == SEND)
		EMIT(&p->script, 0, EV(post_send), N(qp, QP_ID), N(qp_num, 17),
		     N(wr_id, number % p->ids), N(opcode, IBV_WR_RDMA_WRITE),
		     N(send_flags, IBV_SEND_SIGNALED));
	else
		EMIT(&p->script, 0, EV(post_recv), N(qp, QP_ID), N(qp_num, 17),
		     N(wr_id, number % p->ids));
}

static void pipeline_complete(struct pipeline *p, int number)
{
	p->script.now = SECOND * 2 + (int64_t)(number + p->depth) * PERIOD - PERIOD / 2;
	EMIT(&p->script, 0, EV(completion), N(cq, CQ_ID), N(qp_num, 17), N(wr_id, number % p->ids),
	     N(opcode, p->direction == RECV ? IBV_WC_RECV : IBV_WC_RDMA_WRITE));
}

static const struct queue *run_pipeline(struct pipeline *p, enum start start)
{
	struct source *source = &p->script.sources[0];
	int gap = 100, resumed = gap + 10;

	script_begin(&p->script);
	script_emit(&p->script, 0, start == ATTACHED ? EV(live_qp) : EV(create_qp),
		    (struct field_value[]){ N(qp, QP_ID),
					    N(qp_num, 17),
					    N(send_cq, CQ_ID),
					    N(recv_cq, CQ_ID),
					    N(max_send_wr, CAPACITY),
					    N(max_recv_wr, CAPACITY),
					    N(sq_sig_all, 0),
					    {} });
	for (int i = start == ATTACHED ? resumed : 0; i < STEPS; i++) {
		bool lost = i >= gap && i < resumed;

		if (i == gap) {
			source_lacks(source, true);
			source->lossy_until = SECOND * 2 + (int64_t)resumed * PERIOD - 1;
		}
		if (i >= p->depth && !(lost && start == LOST_COMPLETIONS))
			pipeline_complete(p, i - p->depth);
		if (!(lost && start == LOST_POSTS))
			pipeline_post(p, i);
	}
	model_finish(p->script.model);
	return &AS(qp, model_object(p->script.model, QP_ID, OBJECT_QP))->queue[p->direction];
}

static void check_pipeline(struct pipeline *p, enum start start)
{
	const struct queue *queue = run_pipeline(p, start);
	int64_t truth = (int64_t)p->depth * PERIOD - PERIOD / 2;
	/* With as many more pending as there are wr_ids, the events would be the same. */
	bool decidable = p->ids + p->depth > CAPACITY;

	if (queue->latency.count) {
		assert_int_equal(queue->latency.min, truth);
		assert_int_equal(queue->latency.max, truth);
	}
	assert_int_equal(queue->latency.count > STEPS / 2, decidable);
	assert_int_equal(
		backlog_knows_end(&queue->backlog, SECOND * 2 + (int64_t)STEPS / 2 * PERIOD + 1000),
		decidable);
	assert_int_equal(queue->backlog.was_known, decidable || start != ATTACHED);
	model_free(p->script.model);
}

static void a_backlog_that_the_trace_lacks_makes_up_no_latency(void **state)
{
	static const int shapes[][2] = { { 1, 1 },
					 { 1, 32 },
					 { 2, 32 },
					 { 7, 20 },
					 { 8, 4 },
					 { 48, 48 },
					 { CAPACITY, CAPACITY },
					 { 70, 5 },
					 { STEPS, 1 },
					 { STEPS, 32 } };

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		for (enum start start = ATTACHED; start <= LOST_COMPLETIONS; start++)
			for (enum direction direction = SEND; direction <= RECV; direction++)
				check_pipeline(&(struct pipeline){ .direction = direction,
								   .ids = shapes[i][0],
								   .depth = shapes[i][1] },
					       start);
}

static void percentiles_of_many_are_within_2_percent(void **state)
{
	enum {
		SAMPLES = 20000
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint64_t bins[LATENCY_BINS], expected[LATENCY_BINS] = {};
	static int64_t samples[SAMPLES];
	struct latency latency = {};

	for (int i = 0; i < SAMPLES; i++) {
		samples[i] = (int64_t)g_rand_int(random) << 8 >> g_rand_int_range(random, 0, 40);
		latency_add(&latency, samples[i]);
		expected[samples[i] ? g_bit_storage(samples[i]) : 0]++;
	}
	qsort(samples, SAMPLES, sizeof(*samples), ascending);
	for (int per_mille = 1; per_mille <= 1000; per_mille++) {
		int64_t exact = samples[SAMPLES / 1000 * per_mille - 1];

		assert_in_range(latency_percentile(&latency, per_mille), exact - exact / 50,
				exact + exact / 50);
	}
	latency_histogram(&latency, bins);
	assert_memory_equal(bins, expected, sizeof(bins));
	latency_clear(&latency);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(in_order_with_any_wr_ids),
		cmocka_unit_test(completions_before_their_posts),
		cmocka_unit_test(posts_out_of_order),
		cmocka_unit_test(a_backlog_that_the_trace_lacks_makes_up_no_latency),
		cmocka_unit_test(percentiles_of_many_are_within_2_percent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
