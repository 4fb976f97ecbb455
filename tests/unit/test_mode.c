// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <libibverbs/trace_mode.h>

#include "unit.h"

#define FALLBACK 64

static void ordinary_spellings_work(void **state)
{
	static const struct {
		const char *text;
		int mode;
	} cases[] = {
		{ "", FALLBACK },
		{ " ,\r\n", FALLBACK },
		{ "off", RDMA_TRACE_OFF },
		{ "Auto", RDMA_TRACE_AUTO },
		{ " LTTng\r\n", RDMA_TRACE_LTTNG },
		{ "usdt,usdt,", RDMA_TRACE_USDT },
		{ "COUNTERS, lttng", RDMA_TRACE_COUNTERS | RDMA_TRACE_LTTNG },
		{ "lttng usdt\tcounters",
		  RDMA_TRACE_LTTNG | RDMA_TRACE_USDT | RDMA_TRACE_COUNTERS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(rdma_trace_parse_mode(cases[i].text, FALLBACK), cases[i].mode);
}

static void the_rest_is_refused(void **state)
{
	static const char *const cases[] = {
		"1",	    "of",	  "offf",	 "countersss",	 "off,lttng",	"usdt,auto",
		"auto,off", "lttng;usdt", "lttng,bogus", "\x0f\x06\x06", "\xef\xe6\xe6"
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(rdma_trace_parse_mode(cases[i], FALLBACK), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ordinary_spellings_work),
		cmocka_unit_test(the_rest_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
