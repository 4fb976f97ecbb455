// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "samplers.h"

#include "providers/samples.h"
#include "system/subprocess.h"

#define PERIOD_US (50 * G_TIME_SPAN_MILLISECOND)
#define LISTEN_MS 1000
#define ENDING_US (200 * G_TIME_SPAN_MILLISECOND)
/* A sampler rests so many times as long as it has worked. */
#define REST 50

struct sampler {
	struct subprocess subprocess;
	/* As its process's own events have them. */
	uint32_t writer;
	int32_t pid;
	int64_t due;
};

/* By the pid. One that could not start stays as NULL, and is not tried again. */
static GHashTable *samplers;

static int64_t cpu_time(void)
{
	return (int64_t)clock() * G_USEC_PER_SEC / CLOCKS_PER_SEC;
}

static void sample(FILE *results, void *data)
{
	struct target *target = data;
	enum subprocess_call call;
	int64_t next = 0, before;

	if (target_find_root(target) != TARGET_HAS_LIBRARY)
		return;
	while ((call = subprocess_listen(results, LISTEN_MS)) != SUBPROCESS_DISMISSED) {
		if (call != SUBPROCESS_ASKED)
			continue;
		before = cpu_time();
		if (g_get_monotonic_time() >= next) {
			if (!samples_add_changes(target, results))
				return;
			/* The one search of its heap is not made up for. */
			next = g_get_monotonic_time() +
			       MIN(REST * (cpu_time() - before), G_TIME_SPAN_SECOND / 2);
		}
		subprocess_answer(results);
	}
}

void samplers_add(const struct drained *event, pid_t pid)
{
	struct sampler *sampler = NULL;
	g_auto(Fault) fault = {};
	struct target target;

	samplers = samplers ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
	if (pid <= 0 || g_hash_table_contains(samplers, GINT_TO_POINTER(pid)))
		return;
	if (attaching_is_allowed(&fault) && target_open(&target, pid, &fault)) {
		sampler = g_new(struct sampler, 1);
		*sampler = (struct sampler){ .writer = event->writer, .pid = event->pid };
		if (!subprocess_start(&sampler->subprocess,
				      &(struct subprocess_work){
					      sample, &target, { target.folder, target.memory } },
				      &fault))
			g_clear_pointer(&sampler, g_free);
		target_close(&target);
	}
	g_hash_table_insert(samplers, GINT_TO_POINTER(pid), sampler);
}

static gboolean finish(void *pid, void *data, void *unused)
{
	struct sampler *sampler = data;
	bool whole;

	if (sampler)
		g_bytes_unref(subprocess_finish(&sampler->subprocess,
						g_get_monotonic_time() + ENDING_US, &whole));
	return true;
}

static gboolean collect(void *pid, void *data, void *add)
{
	struct sampler *sampler = data;
	g_autoptr(GBytes) answer = sampler ? subprocess_await(&sampler->subprocess, 0) : NULL;
	struct drained event;

	for (size_t at = 0; answer && capture_next(answer, &at, &event);) {
		event.writer = sampler->writer;
		event.pid = event.tid = sampler->pid;
		((void (*)(struct drained *))add)(&event);
	}
	if (!sampler || g_get_monotonic_time() < sampler->due)
		return false;
	sampler->due = g_get_monotonic_time() + PERIOD_US;
	if (subprocess_has_ended(&sampler->subprocess))
		return finish(pid, sampler, NULL);
	if (!sampler->subprocess.is_asked)
		subprocess_ask(&sampler->subprocess);
	return false;
}

void samplers_collect(void (*add)(struct drained *event))
{
	if (samplers)
		g_hash_table_foreach_remove(samplers, collect, add);
}

void samplers_end(void)
{
	if (samplers)
		g_hash_table_foreach_remove(samplers, finish, NULL);
}
