// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "look.h"

#include "providers/queues.h"
#include "target/threads.h"
#include "catalogue/catalogue.h"

/* When to sample, as fractions of the pause. They are uneven, so periodic traffic cannot hide. */
static const double sample_times[] = { 0.07, 0.18, 0.31, 0.47, 0.59, 0.73, 0.89 };

static void sleep_until(int64_t time)
{
	g_usleep(MAX(0, time - g_get_monotonic_time()));
}

static void pause_and_sample(struct queue_watch *watch, int64_t start, int64_t pause)
{
	int64_t took = 0;

	for (size_t i = 0; watch && i < G_N_ELEMENTS(sample_times); i++) {
		int64_t time = start + (int64_t)(sample_times[i] * (double)pause);

		if (time < g_get_monotonic_time() || time + took > start + pause)
			continue;
		sleep_until(time);
		queues_sample(watch);
		took = g_get_monotonic_time() - time;
	}
	sleep_until(start + pause);
}

static const char *why_no_objects(struct look *look, FILE *draft, struct live_objects *objects)
{
	if (look->skips_memory)
		return "its memory could not be read in time";
	switch (target_find_root(&look->target)) {
	case TARGET_NO_VERBS:
		return "it has not loaded libibverbs";
	case TARGET_NO_LIBRARY:
		return "it has not loaded the trace library";
	case TARGET_OTHER_LIBRARY:
		return "its trace library is another release's";
	default:
		return live_objects_read(&look->target, draft, objects) ?
			       NULL :
			       "its table of objects is damaged";
	}
}

/* The objects of the first look, as events. */
static char *drafted;
static size_t drafted_size;

/* objects are those of the first look, and then of the second. False if they cannot be read. */
static bool add_objects(const struct target *target, struct queue_watch *watch,
			struct live_objects *objects, FILE *capture, GPtrArray *missing)
{
	queues_look_again(watch);
	if (live_objects_hold(target, objects))
		fwrite(drafted, drafted_size, 1, capture);
	else if (!live_objects_read(target, capture, objects))
		return false;
	queues_finish(watch, objects, capture, missing);
	live_past_read(target, capture);
	if (objects->unread)
		g_ptr_array_add(
			missing,
			g_strdup_printf("%u of its objects, which kept changing or are damaged",
					objects->unread));
	return true;
}

/* The subprocess ends after this, so nothing is freed. */
void look_twice(FILE *capture, void *data)
{
	struct look *look = data;
	struct target *target = &look->target;
	struct rdma_core_dump_process e = { .pid = target->status.pid, .changes = RDMA_ABSENT };
	GPtrArray *missing = g_ptr_array_new();
	FILE *draft = open_memstream(&drafted, &drafted_size);
	struct live_objects first = {}, second;
	const char *why = why_no_objects(look, draft, &first);
	struct queue_watch *watch;
	GArray *before, *after;
	int64_t start;

	fclose(draft);
	second = first;
	if (look->only_if_used && !why && !first.own)
		return;
	watch = why ? NULL : queues_watch(target, &first);
	before = target->ops->threads(target);
	start = g_get_monotonic_time();
	pause_and_sample(watch, start, look->pause_us);
	e.pause_ns = (g_get_monotonic_time() - start) * 1000;
	after = target->ops->threads(target);
	e.threads = (int32_t)after->len;
	e.cpu_ns = threads_add(target, before, after, capture);
	if (!why && add_objects(target, watch, &second, capture, missing))
		e.changes = (uint32_t)(second.changes - first.changes);
	else if (!why)
		why = "it ended, or ran another program, between the looks";
	if (why)
		g_ptr_array_add(missing, g_strconcat("its objects and queues, as ", why, NULL));
	if (!process_refresh(&target->status))
		target->status.state = 'X';
	g_ptr_array_add(missing, NULL);
	e.procname = target->status.name;
	e.state = (char[]){ target->status.state, '\0' };
	e.missing = g_strjoinv("; ", (char **)missing->pdata);
	capture_add(capture, EV_DUMP(process), &e);
}
