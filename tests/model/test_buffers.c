// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What `record --check` saw on two hosts, which share no clock and may share no key. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "explain/triggers.h"
#include "explain/inquiry.h"
#include "script.h"

#define QP_OF(end) N(qp, ID(end, QP_ID)), N(qp_num, 17 + (end))

static struct script s;

static void begin(void)
{
	script_begin(&s);
	s.skew = 3600 * SECOND;
	/* The sender can be made ready only once the target has a QP. */
	script_open(&s, 1, false, false);
	script_open(&s, 0, false, false);
}

static void expect(enum cause cause, unsigned int notes)
{
	struct inquiry *q;

	model_finish(s.model);
	q = inquire(s.model, NULL);
	assert_int_equal(q->findings->len, cause != NO_CAUSE);
	assert_int_equal(q->notes->len, notes);
	if (cause != NO_CAUSE)
		assert_int_equal(AS(finding, q->findings->pdata[0])->cause, cause);
	inquiry_free(q);
	model_free(s.model);
}

static void lose_pages(void)
{
	begin();
	EMIT(&s, 1, EV(pages_lost), N(mr, ID(1, MR_ID)), N(rkey, 1), N(loss, 1), N(iova, 8),
	     N(length, 4), T(call, "munmap"));
}

static void write_to(int end, int64_t address, int64_t delay)
{
	s.now += delay;
	EMIT(&s, end, EV(remote_access), QP_OF(end), N(opcode, IBV_WR_RDMA_WRITE), N(rkey, 1),
	     N(remote_addr, address), N(length, 4), N(begun_ns, s.now + end * s.skew));
}

static void a_peers_write_is_stale_only_if_it_surely_came_later(void **unused)
{
	lose_pages();
	write_to(0, 5, SECOND);
	expect(STALE_MAPPING, 0);

	lose_pages();
	write_to(0, 5, 0);
	expect(NO_CAUSE, 1);
}

static void other_memory_with_that_key_is_not_stale(void **unused)
{
	lose_pages();
	write_to(0, 4, SECOND);
	write_to(0, 12, 0);
	/* This one goes to the first host's region. */
	write_to(1, 8, 0);
	EMIT(&s, 1, EV(dereg_mr), T(dev, "rxe0"), N(mr, ID(1, MR_ID)), N(lkey, 1), N(rkey, 1));
	write_to(0, 8, 0);
	expect(NO_CAUSE, 0);
}

/* The digest was 1 at the post, and 2 at the completion. */
static void change_source(bool answered, uint32_t received, uint32_t key)
{
	begin();
	EMIT(&s, 0, EV(sent_digest), QP_OF(0), N(message, 7), N(digest, 1), N(key_id, 1));
	EMIT(&s, 0, EV(buffer_changed), QP_OF(0), N(message, 7), N(digest, 2),
	     N(answered, answered));
	EMIT(&s, 1, EV(received_digest), QP_OF(1), N(message, 7), N(digest, received),
	     N(key_id, key));
}

static void the_receivers_digest_decides_if_it_has_the_same_key(void **unused)
{
	change_source(false, 1, 1);
	expect(NO_CAUSE, 0);
	change_source(false, 3, 1);
	expect(BUFFER_REUSED, 0);
	change_source(false, 3, 2);
	expect(NO_CAUSE, 1);
	change_source(true, 3, 1);
	expect(NO_CAUSE, 0);
	change_source(true, 2, 1);
	expect(BUFFER_REUSED, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_peers_write_is_stale_only_if_it_surely_came_later),
		cmocka_unit_test(other_memory_with_that_key_is_not_stale),
		cmocka_unit_test(the_receivers_digest_decides_if_it_has_the_same_key),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
