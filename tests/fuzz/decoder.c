// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A stream file, after a byte that chooses its metadata: the ring's or LTTng's. */
#include "ctf/read/read.h"
#include "fuzz.h"
#include "scratch.h"

/* event_keep() copies every text and list, so the sanitizers see all of each. */
static void take(void *count, const struct event *event)
{
	event_drop(event_keep(event));
	++*(uint64_t *)count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const kinds[] = { CORPUS "/metadata/ring",
					     CORPUS "/metadata/lttng-2.13" };
	struct trace_totals totals = {};
	g_autofree char *metadata = NULL;
	g_autoptr(GError) error = NULL;
	uint64_t count = 0;
	gsize length;

	if (!size)
		return 0;
	g_assert_true(g_file_get_contents(kinds[data[0] & 1], &metadata, &length, NULL));
	write_scratch(METADATA_NAME, metadata, length);
	write_scratch(STREAM_NAME, data + 1, size - 1);
	read_traces((char *[]){ scratch, NULL }, &(struct trace_consumer){ take, &count }, &totals,
		    &error);
	g_assert_true(count == totals.events);
	trace_totals_clear(&totals);
	return 0;
}
