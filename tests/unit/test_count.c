// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <trace-subpkg/lib/counters/count.h>

#include "unit.h"

#define THREADS 4
#define REQUESTS 200000

static struct counters_slot slot;

static void *post_and_complete(void *unused)
{
	for (int i = 0; i < REQUESTS; i++) {
		count_send(&slot.qp, count_lane(&slot.qp.send_owner), IBV_WR_SEND,
			   IBV_SEND_SIGNALED, 3, 1);
		count_completion(&slot.qp, IBV_WC_SEND, 0);
	}
	return NULL;
}

static void threads_on_one_qp_lose_no_count(void **state)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, post_and_complete, NULL), 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(counter_sum(slot.qp.sent, by_opcode[IBV_WR_SEND].requests),
			 THREADS * REQUESTS);
	assert_int_equal(counter_sum(slot.qp.sent, by_opcode[IBV_WR_SEND].bytes),
			 3 * THREADS * REQUESTS);
	assert_int_equal(counter_sum(slot.qp.completed, sends), THREADS * REQUESTS);
}

static void unknown_numbers_stay_inside_their_arrays(void **state)
{
	static struct counters_slot odd;

	count_send(&odd.qp, LANE_OWNED, 1000, 0, 5, 1);
	count_error(&odd, 7, 1000, 0);
	assert_int_equal(odd.qp.sent[LANE_OWNED].by_opcode[COUNTERS_OPCODES - 1].bytes, 5);
	assert_int_equal(odd.errors.by_status[COUNTERS_STATUSES - 1], 1);
	assert_int_equal(odd.errors.status, 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_on_one_qp_lose_no_count),
		cmocka_unit_test(unknown_numbers_stay_inside_their_arrays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
