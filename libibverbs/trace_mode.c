// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Parses RDMA_CORE_TRACE. */
#include <stdbool.h>
#include <string.h>

#include "trace_mode.h"

#define SEPARATORS ", \t\r\n"

static const struct {
	char word[sizeof("counters")];
	unsigned char mode;
} modes[] = {
	{ "off", RDMA_TRACE_OFF },	     { "auto", RDMA_TRACE_AUTO },
	{ "lttng", RDMA_TRACE_LTTNG },	     { "usdt", RDMA_TRACE_USDT },
	{ "counters", RDMA_TRACE_COUNTERS },
};

/* Not strncasecmp(), which follows the host's locale. */
static bool is_word(const char *text, size_t length, const char *word)
{
	size_t i;

	for (i = 0; i < length; i++)
		if ((text[i] | ('a' - 'A')) != word[i])
			return false;
	return !word[length];
}

static int find_mode(const char *text, size_t length)
{
	size_t i;

	for (i = 0; i < sizeof(modes) / sizeof(modes[0]); i++)
		if (is_word(text, length, modes[i].word))
			return modes[i].mode;
	return -1;
}

static bool combines(int mode)
{
	return mode != RDMA_TRACE_OFF && mode != RDMA_TRACE_AUTO;
}

int rdma_trace_parse_mode(const char *text, int fallback)
{
	int result = -1;

	for (;;) {
		size_t length;
		int mode;

		text += strspn(text, SEPARATORS);
		length = strcspn(text, SEPARATORS);
		if (!length)
			return result < 0 ? fallback : result;

		mode = find_mode(text, length);
		if (mode < 0)
			return -1;
		if (result < 0 || result == mode)
			result = mode;
		else if (combines(result) && combines(mode))
			result |= mode;
		else
			return -1;
		text += length;
	}
}
