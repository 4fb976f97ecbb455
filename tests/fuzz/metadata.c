// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A trace's metadata: the ring's, LTTng's as text or in packets, or CTF 2. */
#include "fuzz.h"
#include "scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct trace_totals totals;
	struct metadata *metadata;

	trace_totals_init(&totals);
	write_scratch(METADATA_NAME, data, size);
	metadata = metadata_read(scratch, &totals);
	/* What is left out, or read in part, is said. */
	g_assert_true(totals.warnings->len || (metadata && !metadata->damaged));
	if (metadata)
		metadata_free(metadata);
	trace_totals_clear(&totals);
	return 0;
}
