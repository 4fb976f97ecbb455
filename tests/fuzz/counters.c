// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A process's counters, through every form of `top`. The input is two samples of two slots. */
#include <string.h>

#include "fuzz.h"
#include "top/output.h"

#define SLOTS 2

static const struct process process = { .status = { .pid = 1, .name = "fuzz" } };

static struct sample *read_segment(const uint8_t *data, size_t size)
{
	static struct counters_slot segment[1 + SLOTS];
	struct counters_header header = { COUNTERS_MAGIC, UINT32_MAX };
	struct sample *sample = sample_new();

	memset(segment, 0, sizeof(segment));
	memcpy(segment, &header, sizeof(header));
	memcpy(segment + 1, data, MIN(size, SLOTS * COUNTERS_SLOT_SIZE));
	sample_add_segment(sample, segment, sizeof(segment), &process);
	return sample;
}

static void check_text(char *text, const char *allowed_controls)
{
	g_assert_true(g_utf8_validate(text, -1, NULL));
	for (const char *c = text; *c; c = g_utf8_next_char(c))
		g_assert_true(!g_unichar_iscntrl(g_utf8_get_char(c)) ||
			      strchr(allowed_controls, *c));
	g_free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t second = size > SLOTS * COUNTERS_SLOT_SIZE ? SLOTS * COUNTERS_SLOT_SIZE : 0;
	struct sample *before = read_segment(data, size);
	struct sample *sample = read_segment(data + second, size - second);
	struct order order = { .key = (int)(size % g_strv_length((char **)sort_keys)) };
	struct json_object *document;

	sample_compare(sample, before);
	for (enum view view = VIEW_QPS; view <= VIEW_PROCESSES; view++) {
		g_autoptr(GPtrArray) rows = table_rows(sample, view, order);

		for (guint i = 0; i < rows->len; i++)
			check_text(table_line(view, rows->pdata[i]), "");
	}
	check_text(sample_for_prometheus(sample), "\n");
	document = sample_as_json(sample, order);
	g_assert_true(g_utf8_validate(json_object_to_json_string(document), -1, NULL));
	json_object_put(document);
	sample_free(sample);
	sample_free(before);
	return 0;
}
