// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <libibverbs/trace_catalogue.h>

#include "notes.h"
#include "text.h"

enum type {
	/* uint64_t. A 0 is written as 0, and as null. */
	COUNT,
	NONZERO,
	/* int64_t, written as a number, and as true or false. */
	NUMBER,
	MAYBE,
	FLAG,
	/* An empty text is written as null, and as "". */
	TEXT,
	NAME,
	MAP,
	/* GPtrArray. Only an empty list of WORDS is written as null. */
	WORDS,
	TEXTS,
	NUMBERS,
	OBJECTS,
};

/* Groups of keys. If an object has a group, those of its keys that are not known are written too. */
enum {
	ALWAYS = 1 << 0,
	RECORDED = 1 << 1,
	DUMPED = 1 << 2,
	RANKED = 1 << 3,
	STOPPED = 1 << 4,
	COUNTED = 1 << 5,
	TRIGGERED = 1 << 6,
};

/* As a key's alias: the text stays in a redacted copy. */
#define PUBLIC ""

struct key {
	const char *name;
	size_t offset;
	enum type type;
	unsigned int groups;
	/* The kind of alias for its texts, PUBLIC, or NULL for the kind "text". */
	const char *alias;
	/* Of the entries of OBJECTS. */
	const struct schema *entry;
};

struct schema {
	size_t size;
	const struct key *keys;
	/* Which groups an object has besides ALWAYS. May be NULL. */
	unsigned int (*groups_of)(const void *object);
};

#define KEY(type, member) #member, offsetof(struct type, member)
#define PLACEMENT_KEY(type, member) #member, offsetof(struct type, placement.member)

static const struct key event_file_keys[] = {
	{ KEY(noted_event_file, fd), COUNT, ALWAYS },
	{ KEY(noted_event_file, unread_ns), NONZERO, ALWAYS },
	{ KEY(noted_event_file, awaited_ns), NONZERO, ALWAYS },
	{},
};

static const struct schema event_file_schema = { sizeof(struct noted_event_file), event_file_keys };

static const struct key process_keys[] = {
	{ KEY(noted_process, pid), COUNT, ALWAYS },
	{ KEY(noted_process, name), NAME, RECORDED | DUMPED, "program" },
	{ KEY(noted_process, reason), TEXT },
	{ KEY(noted_process, outer_pid), NONZERO, RECORDED | DUMPED },
	{ KEY(noted_process, pid_ns), NONZERO, RECORDED | DUMPED },
	{ KEY(noted_process, start_ticks), NONZERO, RECORDED | DUMPED },
	{ KEY(noted_process, joined_ns), NONZERO },
	{ KEY(noted_process, state), TEXT, RECORDED, PUBLIC },
	{ KEY(noted_process, uid), NUMBER, DUMPED },
	{ KEY(noted_process, user), TEXT, DUMPED },
	{ PLACEMENT_KEY(noted_process, rank), NUMBER, DUMPED },
	/* A job with no name is "" in a recording, and null in a dump. */
	{ PLACEMENT_KEY(noted_process, job), NAME, RANKED, "job" },
	{ PLACEMENT_KEY(noted_process, job), TEXT, DUMPED, "job" },
	{ PLACEMENT_KEY(noted_process, job_size), NONZERO, RANKED | DUMPED },
	{ PLACEMENT_KEY(noted_process, restarts), COUNT, RANKED },
	{ PLACEMENT_KEY(noted_process, local_size), NONZERO, DUMPED },
	{ KEY(noted_process, slurm_job), TEXT, DUMPED },
	{ KEY(noted_process, pod), TEXT, DUMPED },
	{ KEY(noted_process, cgroup), TEXT, DUMPED },
	{ KEY(noted_process, settings), MAP, DUMPED },
	{ KEY(noted_process, memlock), TEXT, 0, PUBLIC },
	{ KEY(noted_process, environment), TEXT, DUMPED, PUBLIC },
	{ KEY(noted_process, attached), MAYBE },
	{ KEY(noted_process, running), MAYBE },
	{ KEY(noted_process, writers), NUMBERS },
	{ KEY(noted_process, resumed_ns), NONZERO, STOPPED },
	{ KEY(noted_process, stopped_ns), NONZERO },
	{ KEY(noted_process, ended_ns), NONZERO },
	{ KEY(noted_process, exit_status), NUMBER },
	{ KEY(noted_process, signal), NUMBER },
	{ KEY(noted_process, event_files), OBJECTS, .entry = &event_file_schema },
	{},
};

static unsigned int groups_of_process(const void *object)
{
	const struct noted_process *process = object;

	if (*process->environment)
		return DUMPED;
	return (process->joined_ns ? RECORDED : 0) | (process->stopped_ns ? STOPPED : 0) |
	       (process->placement.rank >= 0 ? RANKED : 0);
}

static const struct key port_keys[] = {
	{ KEY(noted_port, device), TEXT, ALWAYS, PUBLIC },
	{ KEY(noted_port, port), COUNT, ALWAYS },
	{ KEY(noted_port, start), MAP, ALWAYS },
	{ KEY(noted_port, end), MAP, ALWAYS },
	{ KEY(noted_port, state), TEXT, 0, PUBLIC },
	{ KEY(noted_port, firmware), TEXT, 0, PUBLIC },
	{ KEY(noted_port, pkeys), NUMBERS },
	{},
};

static const struct key stream_keys[] = {
	{ KEY(noted_stream, name), TEXT, ALWAYS },
	{ KEY(noted_stream, size), COUNT, ALWAYS },
	{},
};

static const struct key frame_keys[] = {
	{ KEY(noted_frame, frame), COUNT, ALWAYS },
	{ KEY(noted_frame, caller), COUNT },
	{ KEY(noted_frame, function), TEXT, 0, "function" },
	{ KEY(noted_frame, module), TEXT, 0, "module" },
	{ KEY(noted_frame, file), TEXT, 0, "file" },
	{ KEY(noted_frame, line), COUNT },
	{ KEY(noted_frame, offset), COUNT },
	{},
};

static const struct schema frame_schema = { sizeof(struct noted_frame), frame_keys };
static const struct schema process_schema = { sizeof(struct noted_process), process_keys,
					      groups_of_process };
static const struct schema port_schema = { sizeof(struct noted_port), port_keys };
static const struct schema stream_schema = { sizeof(struct noted_stream), stream_keys };

static const struct key notes_keys[] = {
	{ KEY(notes, format_version), COUNT },
	{ KEY(notes, host), NAME, RECORDED, "host" },
	{ KEY(notes, command), WORDS, RECORDED, "word" },
	{ KEY(notes, events), WORDS, RECORDED, PUBLIC },
	{ KEY(notes, level), TEXT, RECORDED, PUBLIC },
	{ KEY(notes, backend), TEXT, RECORDED, PUBLIC },
	{ KEY(notes, max_size), COUNT, RECORDED },
	{ KEY(notes, buffer_size), COUNT, RECORDED },
	{ KEY(notes, flight), FLAG, RECORDED },
	{ KEY(notes, started), TEXT, RECORDED, PUBLIC },
	{ KEY(notes, ended), TEXT, ALWAYS, PUBLIC },
	{ KEY(notes, flight_cause), TEXT, RECORDED },
	{ KEY(notes, exit_status), NUMBER, RECORDED },
	{ KEY(notes, signal), NUMBER, RECORDED },
	{ KEY(notes, events_lost), NUMBER, RECORDED },
	{ KEY(notes, missing_link), TEXT, RECORDED, PUBLIC },
	{ KEY(notes, missing_for), TEXT, RECORDED, PUBLIC },
	{ KEY(notes, processes), OBJECTS, RECORDED, .entry = &process_schema },
	{ KEY(notes, untraced), OBJECTS, RECORDED, .entry = &process_schema },
	{ KEY(notes, problems), TEXTS, ALWAYS },
	{ KEY(notes, ports), OBJECTS, RECORDED, .entry = &port_schema },
	{ KEY(notes, output), TEXT },
	{ KEY(notes, run), COUNT },
	{ PLACEMENT_KEY(notes, rank), NUMBER },
	{ PLACEMENT_KEY(notes, job), NAME, RANKED, "job" },
	{ PLACEMENT_KEY(notes, job_size), NONZERO, RANKED },
	{ PLACEMENT_KEY(notes, restarts), COUNT, RANKED },
	{ KEY(notes, recorder), TEXT },
	{ KEY(notes, processes_unlisted), COUNT },
	{ KEY(notes, untraced_unlisted), COUNT },
	{ KEY(notes, interrupted_ns), NONZERO },
	{ KEY(notes, flight_event), TEXT, TRIGGERED, PUBLIC },
	{ KEY(notes, flight_partial), MAYBE },
	{ KEY(notes, events_recorded), COUNT, COUNTED },
	{ KEY(notes, events_dropped), COUNT, COUNTED },
	{ KEY(notes, failures), COUNT, COUNTED },
	{ KEY(notes, counts), MAP },
	{ KEY(notes, streams), OBJECTS, COUNTED, .entry = &stream_schema },
	{ KEY(notes, whole_host), MAYBE },
	{ KEY(notes, frames), OBJECTS, .entry = &frame_schema },
	{},
};

static unsigned int groups_of_notes(const void *object)
{
	const struct notes *notes = object;

	return (notes->format_version ? RECORDED : 0) | (notes->counts ? COUNTED : 0) |
	       (notes->placement.rank >= 0 ? RANKED : 0) | (*notes->flight_cause ? TRIGGERED : 0);
}

static const struct schema notes_schema = { sizeof(struct notes), notes_keys, groups_of_notes };

static void *read_object(const struct schema *schema, struct json_object *json);

static GPtrArray *read_list(const struct key *key, struct json_object *json)
{
	bool is_list = json_object_is_type(json, json_type_array);
	GPtrArray *list = g_ptr_array_new();
	struct json_object *item;

	while (is_list && (item = json_object_array_get_idx(json, list->len))) {
		if (key->type == OBJECTS)
			g_ptr_array_add(list, read_object(key->entry, item));
		else if (key->type == NUMBERS)
			g_ptr_array_add(list, GUINT_TO_POINTER(json_object_get_int64(item)));
		else
			g_ptr_array_add(list,
					(char *)g_intern_string(json_object_get_string(item)));
	}
	return list;
}

/* json may be anything, NULL too. */
static void *read_object(const struct schema *schema, struct json_object *json)
{
	char *object = g_malloc0(schema->size);

	for (const struct key *key = schema->keys; key->name; key++) {
		struct json_object *value = json_object_object_get(json, key->name);
		int64_t number = MAX(json_object_get_int64(value), 0);
		void *member = object + key->offset;

		if (key->type == COUNT || key->type == NONZERO)
			*(uint64_t *)member = number;
		else if (key->type == NUMBER || key->type == MAYBE)
			*(int64_t *)member = value ? number : RDMA_ABSENT;
		else if (key->type == FLAG)
			*(bool *)member = number;
		else if (key->type == TEXT || key->type == NAME)
			*(const char **)member =
				g_intern_string(json_object_get_string(value)) ?: "";
		else if (key->type != MAP)
			*(GPtrArray **)member = read_list(key, value);
		else if (json_object_is_type(value, json_type_object))
			*(struct json_object **)member = json_object_get(value);
	}
	return object;
}

static void free_object(void *object, void *schema)
{
	for (const struct key *key = ((struct schema *)schema)->keys; key->name; key++) {
		void *member = (char *)object + key->offset;

		if (key->type == OBJECTS)
			g_ptr_array_foreach(*(GPtrArray **)member, free_object, (void *)key->entry);
		if (key->type >= WORDS)
			g_ptr_array_unref(*(GPtrArray **)member);
		else if (key->type == MAP)
			json_object_put(*(struct json_object **)member);
	}
	g_free(object);
}

static struct json_object *write_object(const struct schema *schema, const void *object,
					notes_alias *alias);

static struct json_object *write_text(const struct key *key, const char *text, notes_alias *alias)
{
	bool hidden = alias && g_strcmp0(key->alias, PUBLIC) != 0;

	return text_for_json(hidden ? alias(key->alias ?: "text", text) : text);
}

static struct json_object *write_map(const struct key *key, struct json_object *map,
				     notes_alias *alias)
{
	struct json_object *copy = json_object_new_object();

	json_object_object_foreach(map, name, value)
		json_object_object_add(
			copy, name,
			!value || json_object_is_type(value, json_type_int) ?
				json_object_get(value) :
				write_text(key, json_object_get_string(value), alias));
	return copy;
}

static struct json_object *write_list(const struct key *key, const GPtrArray *list,
				      notes_alias *alias)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < list->len; i++) {
		void *item = list->pdata[i];

		if (key->type == OBJECTS)
			json_object_array_add(array, write_object(key->entry, item, alias));
		else if (key->type == NUMBERS)
			json_object_array_add(array, json_object_new_int64(GPOINTER_TO_UINT(item)));
		else
			json_object_array_add(array, write_text(key, item, alias));
	}
	return array;
}

/* NULL if the member is not known. With `needed`, a type that has an empty value gives that. */
static struct json_object *write_member(const struct key *key, const void *member, bool needed,
					notes_alias *alias)
{
	const int64_t *number = member;
	const char *const *text = member;
	struct json_object *const *map = member;
	GPtrArray *const *list = member;

	switch (key->type) {
	case COUNT:
	case NONZERO:
		return *number || (needed && key->type == COUNT) ? json_object_new_uint64(*number) :
								   NULL;
	case NUMBER:
		return *number < 0 ? NULL : json_object_new_int64(*number);
	case MAYBE:
		return *number < 0 ? NULL : json_object_new_boolean(*number > 0);
	case FLAG:
		return needed || *(bool *)member ? json_object_new_boolean(*(bool *)member) : NULL;
	case TEXT:
	case NAME:
		return **text || (needed && key->type == NAME) ? write_text(key, *text, alias) :
								 NULL;
	case MAP:
		return *map ? write_map(key, *map, alias) : NULL;
	default:
		return (*list)->len || (needed && key->type != WORDS) ?
			       write_list(key, *list, alias) :
			       NULL;
	}
}

static struct json_object *write_object(const struct schema *schema, const void *object,
					notes_alias *alias)
{
	unsigned int groups = ALWAYS | (schema->groups_of ? schema->groups_of(object) : 0);
	struct json_object *json = json_object_new_object(), *value;

	for (const struct key *key = schema->keys; key->name; key++) {
		/* A redacted copy has other stream files. */
		if (alias && key->entry == &stream_schema)
			continue;
		value = write_member(key, (const char *)object + key->offset, key->groups & groups,
				     alias);
		if (value || key->groups & groups)
			json_object_object_add(json, key->name, value);
	}
	return json;
}

char *notes_format(const struct notes *notes, int style, notes_alias *alias)
{
	struct json_object *json = write_object(&notes_schema, notes, alias);
	char *text = g_strdup(json_object_to_json_string_ext(json, style));

	json_object_put(json);
	return text;
}

struct notes *notes_parse(const char *text)
{
	struct json_object *json = json_tokener_parse(text);
	struct notes *notes = NULL;

	if (json_object_is_type(json, json_type_object))
		notes = read_object(&notes_schema, json);
	json_object_put(json);
	return notes;
}

struct notes *notes_new(void)
{
	return read_object(&notes_schema, NULL);
}

void notes_free(struct notes *notes)
{
	free_object(notes, (void *)&notes_schema);
}

const struct notes *notes_or_empty(const struct notes *notes)
{
	static struct notes *empty;

	return notes ?: (empty = empty ?: notes_new());
}

struct noted_process *noted_process_add(GPtrArray *list)
{
	g_ptr_array_add(list, read_object(&process_schema, NULL));
	return list->pdata[list->len - 1];
}

struct noted_event_file *noted_event_file_add(GPtrArray *list)
{
	g_ptr_array_add(list, read_object(&event_file_schema, NULL));
	return list->pdata[list->len - 1];
}

const struct noted_event_file *noted_event_file(const GPtrArray *list, int64_t fd)
{
	static const struct noted_event_file none;

	for (guint i = 0; list && i < list->len; i++)
		if (((const struct noted_event_file *)list->pdata[i])->fd == (uint64_t)fd)
			return list->pdata[i];
	return &none;
}

struct noted_port *noted_port_add(GPtrArray *list)
{
	g_ptr_array_add(list, read_object(&port_schema, NULL));
	return list->pdata[list->len - 1];
}

struct noted_frame *noted_frame_add(GPtrArray *list)
{
	g_ptr_array_add(list, read_object(&frame_schema, NULL));
	return list->pdata[list->len - 1];
}
