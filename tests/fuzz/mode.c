// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* RDMA_CORE_TRACE, against a slow and plain reading of it. */
#include <glib.h>

#include <libibverbs/trace_mode.h>

#include "fuzz.h"

#define FALLBACK 64

static int plain_reading(const char *text)
{
	static const char *const words[] = { "off", "auto", "lttng", "usdt", "counters" };
	g_auto(GStrv) parts = g_strsplit_set(text, ", \t\r\n", -1);
	int seen = 0;

	for (char **part = parts; *part; part++) {
		int bit = 0;

		for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
			bit |= !g_ascii_strcasecmp(*part, words[i]) << i;
		if (**part && !bit)
			return -1;
		seen |= bit;
	}
	if (!seen)
		return FALLBACK;
	/* The first two words stand alone. */
	return (seen & 3) && (seen & (seen - 1)) ? -1 : seen >> 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup(size ? (const char *)data : "", size);

	g_assert_cmpint(rdma_trace_parse_mode(text, FALLBACK), ==, plain_reading(text));
	return 0;
}
