// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "frames.h"

#include <string.h>

#include <trace-subpkg/abi/stack.h>

#include "names.h"
#include "system/subprocess.h"

/* A process may write any stack to the ring, and each module takes a subprocess. */
#define MOST_FRAMES 65536
#define MOST_MODULES 256
/* More than an entry of the notes takes beside its texts. */
#define ENTRY_SIZE 200

struct known_module {
	struct module module;
	/* An offset to its struct place. */
	GHashTable *places;
	/* The offsets that no subprocess has been given yet. */
	GArray *unnamed;
	struct subprocess subprocess;
};

struct place {
	uint64_t offset;
	const char *module;
	/* Of CALLS_TYPE, or NULL. */
	GVariant *calls;
};

struct frame {
	const struct place *place;
	uint32_t caller, number;
};

static GPtrArray *frames, *modules;
/* A set of the frames; and the texts of a named place to the place. */
static GHashTable *frame_set, *named_places;
static bool has_news;

static guint hash_frame(const void *key)
{
	const struct frame *frame = key;

	return digest_add(frame->caller, (uintptr_t)frame->place);
}

static gboolean same_frame(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	return a->place == b->place && a->caller == b->caller;
}

static bool has_room(void)
{
	if (!frames) {
		frames = g_ptr_array_new();
		modules = g_ptr_array_new();
		frame_set = g_hash_table_new(hash_frame, same_frame);
		named_places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	}
	return frames->len < MOST_FRAMES;
}

static uint32_t number_of(uint32_t caller, const struct place *place)
{
	struct frame key = { place, caller, frames->len + 1 };
	struct frame *frame = g_hash_table_lookup(frame_set, &key);

	if (frame)
		return frame->number;
	frame = g_new(struct frame, 1);
	*frame = key;
	g_hash_table_add(frame_set, frame);
	g_ptr_array_add(frames, frame);
	has_news = true;
	return frame->number;
}

static struct known_module *known_module(const struct module *module)
{
	struct known_module *known;

	for (guint i = 0; i < modules->len; i++) {
		known = modules->pdata[i];
		if (known->module.fingerprint != module->fingerprint)
			continue;
		/* The process that was seen last is the likeliest to be alive. */
		if (known->module.pid != module->pid) {
			known->module = *module;
			known->module.path = g_intern_string(module->path);
		}
		return known;
	}
	if (modules->len == MOST_MODULES)
		return NULL;
	known = g_new(struct known_module, 1);
	*known = (struct known_module){ *module, g_hash_table_new(g_int64_hash, g_int64_equal),
					g_array_new(false, false, sizeof(uint64_t)) };
	known->module.path = g_intern_string(module->path);
	g_ptr_array_add(modules, known);
	return known;
}

uint32_t frames_add(uint32_t caller, const struct module *module, uint64_t offset)
{
	struct known_module *known = has_room() ? known_module(module) : NULL;
	struct place *place = known ? g_hash_table_lookup(known->places, &offset) : NULL;

	if (known && !place) {
		place = g_new(struct place, 1);
		*place = (struct place){ offset, module_name(module) };
		g_hash_table_insert(known->places, &place->offset, place);
		g_array_append_val(known->unnamed, offset);
	}
	return place ? number_of(caller, place) : 0;
}

uint32_t frames_add_named(uint32_t caller, const char *function, const char *module,
			  const char *file, int line)
{
	g_autofree char *key = g_strdup_printf("%s\n%s\n%s\n%d", function, module, file, line);
	struct place *place;
	GVariant *call;

	if (!has_room())
		return 0;
	place = g_hash_table_lookup(named_places, key);
	if (!place) {
		call = g_variant_new("(^ay^ayi)", function, file, line);
		place = g_new(struct place, 1);
		*place = (struct place){ 0, g_intern_string(module),
					 g_variant_ref_sink(g_variant_new_array(NULL, &call, 1)) };
		g_hash_table_insert(named_places, g_steal_pointer(&key), place);
	}
	return number_of(caller, place);
}

static void take_names(struct known_module *known)
{
	bool whole;
	g_autoptr(GBytes) results = subprocess_finish(&known->subprocess, 0, &whole);
	GVariant *name;

	known->subprocess.pid = 0;
	for (size_t at = 0; (name = results_next(results, &at, NAME_TYPE)); g_variant_unref(name)) {
		struct place *place;
		uint64_t offset;

		g_variant_get_child(name, 0, "t", &offset);
		place = g_hash_table_lookup(known->places, &offset);
		if (!place)
			continue;
		g_clear_pointer(&place->calls, g_variant_unref);
		place->calls = g_variant_get_child_value(name, 1);
		has_news = true;
	}
}

/* Returns whether its subprocess is at work. */
static bool tend(struct known_module *known)
{
	struct naming naming = { &known->module, known->unnamed };
	g_auto(Fault) fault = {};

	if (known->subprocess.pid > 0 && subprocess_has_ended(&known->subprocess))
		take_names(known);
	if (known->subprocess.pid <= 0 && known->unnamed->len) {
		subprocess_start(&known->subprocess,
				 &(struct subprocess_work){ name_places, &naming }, &fault);
		g_array_set_size(known->unnamed, 0);
	}
	return known->subprocess.pid > 0;
}

bool frames_name(int64_t deadline)
{
	for (;; g_usleep(G_TIME_SPAN_MILLISECOND)) {
		bool is_busy = false;

		for (guint i = 0; modules && i < modules->len; i++)
			is_busy |= tend(modules->pdata[i]);
		if (!is_busy || g_get_monotonic_time() >= deadline)
			return !is_busy;
	}
}

void frames_stop_naming(void)
{
	for (guint i = 0; modules && i < modules->len; i++) {
		struct known_module *known = modules->pdata[i];

		if (known->subprocess.pid > 0)
			take_names(known);
	}
}

/* Returns the bytes that its entries take. */
static size_t note_frame(GPtrArray *entries, const struct frame *frame)
{
	const struct place *place = frame->place;
	size_t count = place->calls ? g_variant_n_children(place->calls) : 0, size = 0;

	for (size_t i = 0; i < MAX(count, 1); i++) {
		struct noted_frame *entry = noted_frame_add(entries);
		const char *function = "", *file = "";
		int line = 0;

		if (count)
			g_variant_get_child(place->calls, i, "(^&ay^&ayi)", &function, &file,
					    &line);
		*entry = (struct noted_frame){
			frame->number, frame->caller,	      g_intern_string(function),
			place->module, g_intern_string(file), MAX(line, 0),
			place->offset
		};
		size += ENTRY_SIZE + strlen(function) + strlen(place->module) + strlen(file);
	}
	return size;
}

static void cut_list(GPtrArray *entries, guint length)
{
	while (entries->len > length)
		g_free(g_ptr_array_steal_index(entries, entries->len - 1));
}

bool frames_note(struct notes *notes, size_t room)
{
	size_t size = 0;

	if (!has_news)
		return false;
	has_news = false;
	cut_list(notes->frames, 0);
	for (guint i = 0; i < frames->len && size <= room; i++) {
		guint before = notes->frames->len;

		size += note_frame(notes->frames, frames->pdata[i]);
		if (size > room)
			cut_list(notes->frames, before);
	}
	return true;
}
