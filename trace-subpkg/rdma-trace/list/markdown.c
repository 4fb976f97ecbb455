// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace list --markdown, which is docs/events.md. */
#include <inttypes.h>
#include <stdio.h>

#include "describe.h"

/* Fewer shared fields are quicker read than looked up. */
#define WORTH_SHARING 4

static const char introduction[] =
	"# Events\n\n"
	"Every event of trace format %d on rdma-core %s. `rdma-trace list --markdown` writes this\n"
	"page from the catalogue, and `rdma-trace list EVENT` shows one event on a terminal.\n\n"
	"| Level | Events |\n|---|---|\n"
	"| `WARNING` | failures |\n"
	"| `INFO` | the life cycles of objects |\n"
	"| `DEBUG` | one per work request, completion or packet |\n"
	"| `DEBUG_LINE` | the same, inside a provider; upstream's events keep this level |\n\n"
	"An *optional* number is -1 when nothing supplied it, an enumeration is then `ABSENT`, and a\n"
	"string is `-`. A value with no label stays a number.\n\n"
	"Each event is also a USDT probe. Its first 11 fields are its arguments, and the next\n"
	"argument points to a record that holds field N, counted from 0, at byte 8 * N. So\n"
	"`arg11+96` is `*(int32 *)(arg11 + 96)` for a field of type int32 or enum. Strings and lists\n"
	"are pointers.\n";

static int shared_fields(const struct event_type *a, const struct event_type *b)
{
	int i;

	for (i = 0; a->fields[i].name && b->fields[i].name; i++) {
		struct field_description left = describe_field(a, i), right = describe_field(b, i);

		if (!g_str_equal(left.name, right.name) || !g_str_equal(left.doc, right.doc) ||
		    !g_str_equal(left.type, right.type) ||
		    left.field->labels != right.field->labels)
			break;
	}
	return i;
}

static void print_fields(const struct event_type *type, int first)
{
	int i;

	puts("\n| Field | Type | USDT | Meaning |\n|---|---|---|---|");
	for (i = first; i < type->field_count; i++) {
		struct field_description field = describe_field(type, i);
		g_autofree char *words = type_in_words(&field);
		g_autofree char *place = usdt_place(&field);

		printf("| `%s` | %s | %s | %s |\n", field.name, words, place, field.doc);
	}
}

/* earlier holds the provider's events so far. */
static void print_event(const struct event_type *type, const GPtrArray *earlier)
{
	const struct event_type *model = NULL;
	int shared = 0;
	guint i;

	for (i = 0; i < earlier->len; i++) {
		int count = shared_fields(earlier->pdata[i], type);

		if (count >= WORTH_SHARING && count > shared) {
			model = earlier->pdata[i];
			shared = count;
		}
	}
	printf("\n### `%s`\n\n`%s`. %s\n", type->name, event_level(type), event_doc(type));
	if (model && shared == model->field_count)
		printf("It has the fields of `%s`", model->name);
	else if (model)
		printf("It has the fields of `%s` up to `%s`", model->name,
		       model->fields[shared - 1].name);
	if (model)
		puts(shared < type->field_count ? ", and then:" : ".");
	if (shared < type->field_count)
		print_fields(type, shared);
}

static void print_enumeration(const struct field *field)
{
	const struct label *label;

	printf("| `%s` | ", field->enumeration);
	for (label = field->labels; label->text; label++)
		printf("%s`%s` %" PRId64, label == field->labels ? "" : ", ", label->text,
		       label->value);
	puts(" |");
}

static void print_enumerations(const GPtrArray *events)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	const struct field *field;
	guint i;

	for (i = 0; i < events->len; i++) {
		const struct event_type *type = events->pdata[i];

		for (field = type->fields; field->name; field++) {
			if (!field->labels || !g_hash_table_add(seen, (void *)field->labels))
				continue;
			if (g_hash_table_size(seen) == 1)
				puts("\n### Enumerations\n\n| Name | Labels |\n|---|---|");
			print_enumeration(field);
		}
	}
}

void print_markdown(const GPtrArray *events)
{
	g_autoptr(GPtrArray) of_provider = g_ptr_array_new();
	const char *provider = "";
	guint i;

	printf(introduction, RDMA_TRACE_FORMAT, RDMA_TRACE_UPSTREAM);
	for (i = 0; i < events->len; i++) {
		const struct event_type *type = events->pdata[i];

		if (!g_str_equal(type->provider, provider)) {
			print_enumerations(of_provider);
			g_ptr_array_set_size(of_provider, 0);
			provider = type->provider;
			printf("\n## `%s`\n", provider);
		}
		print_event(type, of_provider);
		g_ptr_array_add(of_provider, (void *)type);
	}
	print_enumerations(of_provider);
}
