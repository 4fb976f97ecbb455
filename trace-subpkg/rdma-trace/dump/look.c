// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "look.h"

#include "providers/queues.h"
#include "stacks/sampler.h"
#include "system/subprocess.h"
#include "target/core.h"
#include "target/public.h"
#include "target/shared_memory.h"
#include "target/threads.h"
#include "catalogue/catalogue.h"

/* Beyond the pause. */
#define STACKS_PATIENCE_US (5 * G_TIME_SPAN_SECOND)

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

/* What a process without our library has told nobody. */
static const char *search_for_objects(const struct look *look, const char *why,
				      struct live_objects *objects, GPtrArray *missing)
{
	if (!public_objects_find(&look->target, look->view, objects))
		g_ptr_array_add(missing, (char *)SEARCH_WAS_CUT);
	if (!objects->own)
		return why;
	g_ptr_array_add(missing,
			g_strconcat("its QPs' paths, its regions and any work without verbs, as ",
				    why, NULL));
	return NULL;
}

static const char *why_no_objects(struct look *look, FILE *draft, struct live_objects *objects,
				  GPtrArray *missing)
{
	if (look->skips_memory)
		return "its memory could not be read in time";
	switch (target_find_root(&look->target)) {
	case TARGET_NO_VERBS:
		return "it has not loaded libibverbs";
	case TARGET_NO_LIBRARY:
		return search_for_objects(look, "it has not loaded the trace library", objects,
					  missing);
	case TARGET_OTHER_LIBRARY:
		return search_for_objects(look, "its trace library is another release's", objects,
					  missing);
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
	if (!target->root) {
		/* The watch points into the first look's list. */
		objects->queues = g_array_copy(objects->queues);
		objects->changes += public_objects_check(target, objects);
		public_objects_add(target, objects, capture);
	} else if (live_objects_hold(target, objects)) {
		fwrite(drafted, drafted_size, 1, capture);
	} else if (!live_objects_read(target, capture, objects)) {
		return false;
	}
	queues_finish(watch, objects, capture, missing);
	if (target->root)
		live_past_read(target, capture);
	if (objects->unread)
		g_ptr_array_add(
			missing,
			g_strdup_printf("%u of its objects, which kept changing or are damaged",
					objects->unread));
	return true;
}

/* It has a subprocess of its own, so that a hostile or unreachable file costs only the stacks. */
static void start_sampler(struct subprocess *sampler, const struct look *look)
{
	const struct target *target = &look->target;
	struct sampling sampling = { target, look->pause_us, look->may_stop };
	struct subprocess_work work = { sample_stacks,
					&sampling,
					{ target->folder, target->memory } };
	g_auto(Fault) fault = {};

	if (!look->skips_memory)
		subprocess_start(sampler, &work, &fault);
}

static void add_samples(struct subprocess *sampler, FILE *results, GPtrArray *missing)
{
	bool whole = false;
	GBytes *samples =
		sampler->pid > 0 ?
			subprocess_finish(sampler, g_get_monotonic_time() + STACKS_PATIENCE_US,
					  &whole) :
			g_bytes_new(NULL, 0);

	if (!whole && sampler->pid)
		g_ptr_array_add(missing, (char *)"some stacks, as they could not be read in time");
	results_add(results, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, samples, false));
}

/* A sampler, ours or another dump's, holds a thread for a moment. That is no debugger. */
static void outwait_stops(const struct target *target, GArray *threads)
{
	for (guint i = 0; i < threads->len; i++) {
		struct thread *thread = &g_array_index(threads, struct thread, i), again = *thread;

		if (thread->state == 't' && target_thread(target, &again))
			thread->state = again.state;
	}
}

static void say_why(const char *why, GPtrArray *missing)
{
	if (why)
		g_ptr_array_add(missing, g_strconcat("its objects and queues, as ", why, NULL));
}

static void add_process(const struct target *target, struct rdma_core_dump_process *e,
			GPtrArray *missing, FILE *capture)
{
	g_ptr_array_add(missing, NULL);
	e->pid = target->status.pid;
	e->procname = target->status.name;
	e->state = g_strndup(&target->status.state, 1);
	e->missing = g_strjoinv("; ", (char **)missing->pdata);
	capture_add(capture, EV_DUMP(process), e);
}

static void look_at_core(const struct look *look, const char *why, struct live_objects *objects,
			 FILE *results, GPtrArray *missing)
{
	const struct target *target = &look->target;
	const GArray *threads = target->core->threads;
	struct subprocess sampler = {};

	start_sampler(&sampler, look);
	add_samples(&sampler, results, missing);
	if (!why &&
	    !add_objects(target, queues_watch_once(target, objects), objects, results, missing))
		why = "its table of objects is damaged";
	say_why(why, missing);
	threads_add(target, threads, threads, results);
	add_process(target,
		    &(struct rdma_core_dump_process){
			    .threads = (int32_t)threads->len,
			    .changes = RDMA_ABSENT,
			    .looked_ns = target->core->time,
			    .shared_memory_changed = RDMA_ABSENT,
			    .knows_regions = (int16_t)(!why && target->root && !objects->unread),
			    .signal = (int16_t)target->core->signal },
		    missing, results);
}

/* The subprocess ends after this, so nothing is freed. */
void look_twice(FILE *results, void *data)
{
	struct look *look = data;
	struct target *target = &look->target;
	struct rdma_core_dump_process e = { .changes = RDMA_ABSENT,
					    .shared_memory_changed = RDMA_ABSENT,
					    .signal = RDMA_ABSENT };
	GPtrArray *missing = g_ptr_array_new();
	FILE *draft = open_memstream(&drafted, &drafted_size);
	struct live_objects first = {}, second;
	const char *why = why_no_objects(look, draft, &first, missing);
	struct queue_watch *watch;
	struct subprocess sampler = {};
	GArray *before, *after;
	uint64_t shared;
	int64_t start;
	size_t size;
	char *bytes;
	FILE *capture = open_memstream(&bytes, &size);

	fclose(draft);
	second = first;
	if (target->core) {
		look_at_core(look, why, &second, results, missing);
		return;
	}
	if (look->only_if_used && !why && !first.own)
		return;
	shared = look->skips_memory ? 0 : shared_memory_digest(target);
	watch = why ? NULL : queues_watch(target, &first);
	start_sampler(&sampler, look);
	before = target->ops->threads(target);
	start = g_get_monotonic_time();
	pause_and_sample(watch, start, look->pause_us);
	e.pause_ns = (g_get_monotonic_time() - start) * 1000;
	e.looked_ns = g_get_real_time() * 1000;
	after = target->ops->threads(target);
	if (!why && add_objects(target, watch, &second, capture, missing))
		e.changes = (uint32_t)(second.changes - first.changes);
	else if (!why)
		why = "it ended, or ran another program, between the looks";
	e.knows_regions = (int16_t)(!why && target->root && !second.unread);
	say_why(why, missing);
	if (!look->skips_memory)
		e.shared_memory_changed = (int16_t)(shared != shared_memory_digest(target));
	add_samples(&sampler, results, missing);
	outwait_stops(target, after);
	e.threads = (int32_t)after->len;
	e.cpu_ns = threads_add(target, before, after, capture);
	if (!process_refresh(&target->status))
		target->status.state = 'X';
	if (target->status.state == 't' && after->len)
		target->status.state = g_array_index(after, struct thread, 0).state;
	add_process(target, &e, missing, capture);
	fclose(capture);
	fwrite(bytes, size, 1, results);
}
