// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace list */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "arguments.h"
#include "command.h"
#include "describe.h"
#include "catalogue/select.h"

static gboolean with_fields, as_json, as_markdown;

static const GOptionEntry options[] = {
	{ "fields", 'f', 0, G_OPTION_ARG_NONE, &with_fields,
	  "Show each event's fields, as when events are named" },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print everything as JSON" },
	{ "markdown", 0, 0, G_OPTION_ARG_NONE, &as_markdown, "Print everything as Markdown" },
	{}
};

static void print_labels(const struct label *label)
{
	const size_t indent = 6, width = 80;
	size_t column = 0;

	for (; label->text; label++) {
		g_autofree char *text = g_strdup_printf(" %s=%" PRId64, label->text, label->value);

		if (column && column + strlen(text) > width) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%s", column ? 0 : (int)indent, "", text);
	}
	putchar('\n');
}

static void print_in_full(const struct event_type *type)
{
	int i;

	printf("%s  %s\n  %s\n", type->full_name, event_level(type), event_doc(type));
	for (i = 0; i < type->field_count; i++) {
		struct field_description field = describe_field(type, i);
		g_autofree char *words = type_in_words(&field);
		g_autofree char *place = usdt_place(&field);

		printf("    %-20s %-20s %-9s %s\n", field.name, words, place, field.doc);
		if (field.field->labels)
			print_labels(field.field->labels);
	}
}

static void print_text(const GPtrArray *events)
{
	guint i;

	for (i = 0; i < events->len; i++) {
		const struct event_type *type = events->pdata[i];

		if (with_fields) {
			printf("%s", i ? "\n" : "");
			print_in_full(type);
		} else {
			printf("%-43s %-10s %s\n", type->full_name, event_level(type),
			       event_doc(type));
		}
	}
}

static bool choose(char **words, bool chosen[EVENT_COUNT])
{
	int id;

	for (; *words; words++) {
		g_autofree char *pattern = event_pattern(*words);

		if (!pattern)
			return false;
		for (id = 0; id < EVENT_COUNT; id++)
			chosen[id] |= pattern_matches(pattern, event_type(id));
	}
	return true;
}

/* rdma_core_verbs first, as the one that most people want. */
static int by_provider(const void *a, const void *b)
{
	const struct event_type *const *left = a, *const *right = b;

	return g_str_equal((*right)->provider, "rdma_core_verbs") -
	       g_str_equal((*left)->provider, "rdma_core_verbs");
}

static int list(char **operands)
{
	g_autoptr(GPtrArray) events = g_ptr_array_new();
	g_auto(GStrv) words = split_words(operands);
	bool chosen[EVENT_COUNT] = {};
	int id;

	if (as_json && as_markdown)
		return usage_error("choose one of --json and --markdown");
	if (!choose(words, chosen))
		return EXIT_TROUBLE;
	for (id = 0; id < EVENT_COUNT; id++)
		if (chosen[id] || !words[0])
			g_ptr_array_add(events, (void *)event_type(id));
	g_ptr_array_sort(events, by_provider);

	with_fields |= words[0] != NULL;
	if (as_json)
		print_as_json(events);
	else if (as_markdown)
		print_markdown(events);
	else
		print_text(events);
	return 0;
}

COMMAND(list, .operands = "[EVENT...]", .summary = "print the events and their fields", .run = list,
	.options = options);
