// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "frames.h"

#include "ctf/notes.h"

/* Notes may be damaged. */
#define MOST_DEPTH 1024

static guint hash_frame(const void *key)
{
	const struct frame *frame = key;
	uint64_t mixed = (uintptr_t)frame->caller * 31 + (uintptr_t)frame->function;

	return (mixed * 31 + frame->line + frame->offset) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static gboolean same_frame(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	return a->caller == b->caller && a->function == b->function && a->module == b->module &&
	       a->file == b->file && a->line == b->line && a->offset == b->offset &&
	       a->is_inlined == b->is_inlined;
}

GHashTable *frame_set_new(void)
{
	return g_hash_table_new_full(hash_frame, same_frame, g_free, NULL);
}

static const struct frame *intern(struct model *model, struct frame key)
{
	struct frame *frame = g_hash_table_lookup(model->frames, &key);

	if (frame)
		return frame;
	frame = g_new(struct frame, 1);
	*frame = key;
	frame->depth = key.caller ? key.caller->depth + 1 : 0;
	frame->call = call_kind_of(key.function);
	frame->library = library_kind_of(key.module);
	g_hash_table_add(model->frames, frame);
	return frame;
}

/* Unwinding does not always reach these, so stacks are compared without them. */
static bool is_startup(const struct frame *frame)
{
	return frame->call == CALL_STARTS ||
	       (!frame->caller && frame->library == LIBRARY_C && !*frame->function);
}

/* Returns an array of frames, by number. */
static GPtrArray *read_frames(struct model *model, const GPtrArray *entries)
{
	GPtrArray *frames = g_ptr_array_new();

	g_ptr_array_set_size(frames, (gint)entries->len + 1);
	for (guint i = 0; i < entries->len; i++) {
		const struct noted_frame *entry = entries->pdata[i];
		struct frame key = { NULL,
				     g_intern_string(entry->function),
				     g_intern_string(entry->module),
				     g_intern_string(entry->file),
				     entry->line,
				     *entry->function ? 0 : entry->offset };

		if (!entry->frame || entry->frame >= frames->len || entry->caller >= frames->len)
			continue;
		key.is_inlined = frames->pdata[entry->frame];
		key.caller = frames->pdata[key.is_inlined ? entry->frame : entry->caller];
		if (key.caller && (is_startup(key.caller) || key.caller->depth == MOST_DEPTH ||
				   g_str_equal(key.function, "main")))
			key.caller = NULL;
		frames->pdata[entry->frame] = (void *)intern(model, key);
	}
	return frames;
}

const struct frame *frame_numbered(struct model *model, const struct source *source,
				   uint64_t number)
{
	GPtrArray *frames = g_hash_table_lookup(model->numbered_frames, source->notes);

	if (!number || !source->notes)
		return NULL;
	if (!frames) {
		frames = read_frames(model, source->notes->frames);
		g_hash_table_insert(model->numbered_frames, (void *)source->notes, frames);
	}
	return number < frames->len ? frames->pdata[number] : NULL;
}

const struct frame *stack_of(struct model *model, const struct event *event)
{
	return event ? frame_numbered(model, event->source, event->frame) : NULL;
}

const struct frame *frame_without_line(struct model *model, const struct frame *frame)
{
	struct frame key = *frame;

	key.line = key.offset = 0;
	return intern(model, key);
}

const struct frame *frames_in_common(struct model *model, const struct frame *a,
				     const struct frame *b)
{
	if (!a || !b)
		return NULL;
	while (a->depth > b->depth)
		a = a->caller;
	while (b->depth > a->depth)
		b = b->caller;
	while (a->caller != b->caller) {
		a = a->caller;
		b = b->caller;
	}
	if (a == b)
		return a;
	return a->function == b->function && a->module == b->module ? frame_without_line(model, a) :
								      a->caller;
}

const struct frame *frame_of_entry(const struct frame *innermost)
{
	const struct frame *entry = innermost;

	while (entry->library && entry->caller && entry->caller->library)
		entry = entry->caller;
	/* A library's own thread has no such frame. */
	return entry->caller ? entry : innermost;
}

bool call_stacks_feed(struct model *model, const struct event *event)
{
	const struct event *stack = model->call_stack;

	if (event_is(event, EV_DUMP(call_stack))) {
		event_replace(&model->call_stack, event);
		return true;
	}
	if (stack->time == event->time && stack->source == event->source &&
	    stack->writer == event->writer && g_str_equal(TEXT(stack, event), event->type->name))
		((struct event *)event)->frame = NUMBER(stack, frame);
	if (event->frame || stack->time != event->time)
		event_replace(&model->call_stack, NULL);
	return false;
}
