// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "call_stacks.h"

#include <trace-subpkg/abi/stack.h>

#include "record/notes.h"
#include "stacks/frames.h"
#include "writers.h"

/* Frames are named soon, as a container's files go with it. */
#define NAMING_MS 1000
#define LAST_PATIENCE_US (3 * G_TIME_SPAN_SECOND)
/* At most so many frames lie beyond main(), or beyond a thread's function. */
#define STARTUP_FRAMES 3

struct stack {
	struct stack_place places[STACK_MAX_PLACES];
	struct module modules[STACK_MAX_PLACES];
	size_t count;
};

static size_t room;

bool has_call_stack(const struct event_type *type)
{
	static const char *const creations[] = { "open_", "alloc_",	"create_",
						 "reg_",  "check_site", "pages_lost" };

	for (size_t i = 0; i < G_N_ELEMENTS(creations); i++)
		if (g_str_has_prefix(type->name, creations[i]))
			return type->level <= RDMA_LEVEL_INFO;
	return g_str_has_suffix(type->name, "_failed");
}

/* A process may write anything. What makes no sense ends the stack. */
static void parse(const struct drained *record, struct stack *stack)
{
	const char *at = record->stack, *end = at + record->stack_size;
	size_t modules = 0;

	for (stack->count = 0; stack->count < STACK_MAX_PLACES; stack->count++) {
		struct stack_place *place = &stack->places[stack->count];
		struct module *module = &stack->modules[modules];

		if (end - at < (ptrdiff_t)sizeof(*place))
			return;
		memcpy(place, at, sizeof(*place));
		at += sizeof(*place);
		if (place->module < modules)
			continue;
		if (place->module > modules++ || end - at <= (ptrdiff_t)sizeof(uint64_t) ||
		    !memchr(at + sizeof(uint64_t), 0, end - at - sizeof(uint64_t)))
			return;
		*module = (struct module){ .path = at + sizeof(uint64_t),
					   .pid = writer_pid(record->writer) };
		memcpy(&module->fingerprint, at, sizeof(uint64_t));
		at = module->path + strlen(module->path) + 1;
	}
}

/* They say nothing, and would take one more subprocess to name. */
static void drop_startup(struct stack *stack)
{
	for (size_t i = MAX(stack->count, STARTUP_FRAMES) - STARTUP_FRAMES; i < stack->count; i++)
		if (strstr(stack->modules[stack->places[i].module].path, "/libc.so"))
			stack->count = i;
}

const struct drained *call_stack_event(const struct drained *record)
{
	static char payload[RING_MAX_TEXT + sizeof(uint32_t)];
	static struct drained event;
	char *at = stpcpy(payload, event_type(record->id)->name) + 1;
	struct stack stack;
	uint32_t frame = 0;

	parse(record, &stack);
	drop_startup(&stack);
	for (size_t i = stack.count; i--;)
		frame = frames_add(frame, &stack.modules[stack.places[i].module],
				   stack.places[i].offset);
	event = *record;
	event.id = EV_DUMP(call_stack);
	event.payload = payload;
	event.size = (char *)mempcpy(at, &frame, sizeof(frame)) - payload;
	return frame ? &event : NULL;
}

void call_stacks_note(int64_t patience_us)
{
	frames_name(g_get_monotonic_time() + patience_us);
	frames_note(current_notes, room);
}

static gboolean on_timer(void *is_flight)
{
	frames_name(0);
	/* A flight recording's notes describe what it wrote last. */
	if (!is_flight && frames_note(current_notes, room))
		notes_save();
	return G_SOURCE_CONTINUE;
}

void call_stacks_begin(const struct settings *settings)
{
	room = frames_room(settings);
	g_timeout_add(NAMING_MS, on_timer, GINT_TO_POINTER(settings->flight));
}

void call_stacks_end(void)
{
	frames_name(g_get_monotonic_time() + LAST_PATIENCE_US);
	frames_stop_naming();
	frames_note(current_notes, room);
}
