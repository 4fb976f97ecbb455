// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "capture.h"

#include <string.h>

#include "catalogue/payload.h"

struct entry {
	int64_t time;
	int32_t tid;
	uint16_t id, size;
};

static void put(FILE *capture, const struct entry *entry, const char *payload)
{
	fwrite(entry, sizeof(*entry), 1, capture);
	fwrite(payload, entry->size, 1, capture);
}

static void fetch(const struct target_texts *texts, const struct field *field, const char *pointer,
		  char *text)
{
	bool is_name = g_str_equal(field->name, "dev") || g_str_equal(field->name, "verb");
	const char *known = is_name ? g_hash_table_lookup(texts->names, pointer) : NULL;

	if (known) {
		g_strlcpy(text, known, RING_MAX_TEXT);
		return;
	}
	target_read_text(texts->target, (uintptr_t)pointer, text, RING_MAX_TEXT);
	if (is_name)
		g_hash_table_insert(texts->names, (void *)pointer, g_strdup(text));
}

static void pack(FILE *capture, const struct event_type *type, const char *record, bool is_wide,
		 const struct target_texts *texts)
{
	g_autoptr(GString) payload = g_string_sized_new(MAX_RECORD_SIZE);

	for (const struct field *field = type->fields; field->name; field++) {
		const char *place = record + (is_wide ? 8 * (field - type->fields) : field->offset);
		char text[RING_MAX_TEXT];
		const char *pointer;

		if (field_is_list(field)) {
			g_string_append_len(payload, "\0", sizeof(uint16_t));
			continue;
		}
		if (field->kind != FIELD_STR) {
			g_string_append_len(payload, place, field->size);
			continue;
		}
		memcpy(&pointer, place, sizeof(pointer));
		if (texts)
			fetch(texts, field, pointer, text);
		else
			g_strlcpy(text, pointer ? pointer : "", sizeof(text));
		g_string_append(payload, text[0] ? text : RDMA_ABSENT_TEXT);
		g_string_append_c(payload, '\0');
	}
	payload_set_format(type->id, payload->str);
	put(capture, &(struct entry){ .id = type->id, .size = payload->len }, payload->str);
}

void capture_add(FILE *capture, int id, const void *record)
{
	pack(capture, event_type(id), record, false, NULL);
}

void capture_add_wide(FILE *capture, const char *name, const void *record,
		      const struct target_texts *texts)
{
	pack(capture, event_type_named(name), record, true, texts);
}

bool capture_add_past(FILE *capture, const char *name, uint32_t shape, int32_t tid, int64_t time,
		      const char *payload, size_t size)
{
	const struct event_type *type = event_type_named(name);

	/* Only failures and async events are kept. Other events could name another process. */
	if (!type || type->level > RDMA_LEVEL_INFO || type->pid || type->is_live ||
	    type->is_dumped || time <= 0 || shape != shape_of(type->id) || size > RING_MAX_RECORD ||
	    !payload_is_valid(type->id, payload, size))
		return false;
	put(capture, &(struct entry){ time, tid, type->id, size }, payload);
	return true;
}

bool capture_next(GBytes *capture, size_t *at, struct drained *event)
{
	size_t size;
	const char *bytes = g_bytes_get_data(capture, &size);
	struct entry entry;

	if (size - *at < sizeof(entry))
		return false;
	memcpy(&entry, bytes + *at, sizeof(entry));
	bytes += *at + sizeof(entry);
	if (size - *at - sizeof(entry) < entry.size || entry.id >= EVENT_COUNT ||
	    !payload_is_valid(entry.id, bytes, entry.size))
		return false;
	*at += sizeof(entry) + entry.size;
	*event = (struct drained){ .pool = RING_OBJECTS,
				   .id = entry.id,
				   .tid = entry.tid,
				   .time = entry.time,
				   .payload = bytes,
				   .size = entry.size };
	return true;
}
