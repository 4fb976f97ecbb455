// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/wait.h>
#include <unistd.h>

#include "stalls.h"

#include "command.h"
#include "message.h"
#include "providers/queues.h"
#include "system/subprocess.h"
#include "target/process_list.h"
#include "target/public.h"
#include "target/shared_memory.h"

#define LOOK_US G_TIME_SPAN_SECOND
#define ANSWER_US (200 * G_TIME_SPAN_MILLISECOND)
#define LISTEN_MS 5000
#define BLIND_PULSES 3
/* The search for new processes, and each look, rests so many times as long as it took. */
#define REST 400
#define LONGEST_REST_US (10 * G_TIME_SPAN_SECOND)

struct pulse {
	/* They change when a queue moves, and when memory that it shares does. */
	uint64_t queues, shared;
	bool has_objects, has_queues, is_fresh;
};

struct watched {
	struct process_status status;
	/* Interned. It is its job's, or its own. NULL for a process that is not chosen, or unreadable. */
	const char *group;
	struct subprocess subprocess;
	struct pulse pulse;
	/* How many pulses have found queues, and read none. */
	unsigned int blind;
};

struct group {
	GArray *pids;
	/* 0 until it moves, and again once it is found to be idle. */
	int64_t moved;
};

static int64_t cpu_time(void)
{
	return (int64_t)clock() * G_USEC_PER_SEC / CLOCKS_PER_SEC;
}

static void take_pulses(FILE *results, void *data)
{
	struct target *target = data;
	enum subprocess_call call;
	struct pulse pulse = {};
	int64_t due = 0;

	while ((call = subprocess_listen(results, LISTEN_MS)) != SUBPROCESS_DISMISSED) {
		const struct live_objects *objects;
		uint64_t before = pulse.queues;
		int64_t begun = cpu_time();

		if (call != SUBPROCESS_ASKED)
			continue;
		pulse.is_fresh = g_get_monotonic_time() >= due;
		if (pulse.is_fresh) {
			if (!target->root && !pulse.has_queues)
				target_find_root(target);
			objects = any_objects_now(target);
			pulse.has_objects = objects && objects->queues->len;
			pulse.has_queues = objects && queues_digest(target, objects, &pulse.queues);
			if (pulse.queues == before)
				pulse.shared = shared_memory_digest(target);
			due = g_get_monotonic_time() +
			      MIN(REST * (cpu_time() - begun), 2 * LOOK_US);
		}
		fwrite(&pulse, sizeof(pulse), 1, results);
		subprocess_answer(results);
	}
}

static void watched_free(void *data)
{
	struct watched *w = data;
	bool whole;

	if (w->group)
		g_bytes_unref(subprocess_finish(&w->subprocess, g_get_monotonic_time() + ANSWER_US,
						&whole));
	g_free(w);
}

static void group_free(void *group)
{
	g_array_unref(((struct group *)group)->pids);
	g_free(group);
}

static struct watched *watch(pid_t pid, const struct selection *selection)
{
	struct watched *w = g_new0(struct watched, 1);
	g_autofree char *group = NULL;
	g_auto(Fault) fault = {};
	struct identity identity;
	struct target target;

	process_find(pid, &w->status);
	if (identity_read(&identity, pid) && selection_matches(selection, &identity) &&
	    target_open(&target, pid, &fault)) {
		const struct placement *place = &identity.placement;

		group = place->rank < 0 ?
				g_strdup_printf("%d", pid) :
				g_strdup_printf("%u %d %s", identity.uid, place->size, place->job);
		if (subprocess_start(&w->subprocess,
				     &(struct subprocess_work){ take_pulses,
								&target,
								{ target.folder, target.memory } },
				     &fault))
			w->group = g_intern_string(group);
		target_close(&target);
	}
	if (fault.cause && process_still_runs(&w->status))
		fault_print(&fault, "not watched");
	identity_clear(&identity);
	return w;
}

static void add_new(GHashTable *all, const GArray *pids, const struct selection *selection)
{
	for (guint i = 0; i < pids->len; i++) {
		void *key = GINT_TO_POINTER(g_array_index(pids, pid_t, i));

		if (!g_hash_table_contains(all, key))
			g_hash_table_insert(all, key, watch(GPOINTER_TO_INT(key), selection));
	}
}

static gboolean has_ended(void *pid, void *w, void *unused)
{
	return !process_still_runs(&((struct watched *)w)->status);
}

/* Shared memory shows that ranks are at work, but may go on changing while they hang. */
static void note_pulse(struct watched *w, struct group *group, int64_t deadline)
{
	g_autoptr(GBytes) answer = subprocess_await(&w->subprocess, deadline);
	const struct pulse *now = answer && g_bytes_get_size(answer) == sizeof(*now) ?
					  g_bytes_get_data(answer, NULL) :
					  NULL;

	g_array_append_val(group->pids, w->status.pid);
	if (!now || !now->is_fresh)
		return;
	if (!now->has_queues && now->has_objects && ++w->blind == BLIND_PULSES)
		complain("the queues of process %d cannot be read, so its stall may be missed",
			 w->status.pid);
	if (w->pulse.is_fresh &&
	    ((now->has_queues && w->pulse.has_queues && now->queues != w->pulse.queues) ||
	     (!group->moved && w->pulse.shared && now->shared != w->pulse.shared)))
		group->moved = g_get_monotonic_time();
	w->pulse = *now;
}

static void look_at_all(GHashTable *all, GHashTable *groups)
{
	int64_t deadline = g_get_monotonic_time() + ANSWER_US;
	GHashTableIter each;
	struct group *group;
	struct watched *w;

	for (g_hash_table_iter_init(&each, groups);
	     g_hash_table_iter_next(&each, NULL, (void **)&group);)
		g_array_set_size(group->pids, 0);
	for (g_hash_table_iter_init(&each, all); g_hash_table_iter_next(&each, NULL, (void **)&w);)
		if (w->group && !w->subprocess.is_asked)
			subprocess_ask(&w->subprocess);
	for (g_hash_table_iter_init(&each, all);
	     g_hash_table_iter_next(&each, NULL, (void **)&w);) {
		if (!w->group)
			continue;
		group = g_hash_table_lookup(groups, w->group);
		if (!group) {
			group = g_new(struct group, 1);
			*group = (struct group){ g_array_new(false, false, sizeof(pid_t)) };
			g_hash_table_insert(groups, (void *)w->group, group);
		}
		note_pulse(w, group, deadline);
	}
}

static int dump_in_child(const GArray *pids, int (*dump)(const GArray *pids))
{
	pid_t child = fork();
	int status;

	if (!child) {
		status = dump(pids);
		_exit(fflush(stdout) ? EXIT_TROUBLE : status);
	}
	return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) ?
		       WEXITSTATUS(status) :
		       EXIT_TROUBLE;
}

/* Returns an exit status, or -1 to go on. */
static int dump_stalled(GHashTable *groups, int64_t limit, int (*dump)(const GArray *pids))
{
	GHashTableIter each;
	struct group *group;

	for (g_hash_table_iter_init(&each, groups);
	     g_hash_table_iter_next(&each, NULL, (void **)&group);) {
		int status;

		if (!group->pids->len) {
			g_hash_table_iter_remove(&each);
			continue;
		}
		if (!group->moved || g_get_monotonic_time() - group->moved < limit)
			continue;
		status = dump_in_child(group->pids, dump);
		if (status != STALL_IS_IDLE && status != STALL_HAS_MOVED)
			return status;
		group->moved = status == STALL_HAS_MOVED ? g_get_monotonic_time() : 0;
	}
	return -1;
}

int await_stall(double seconds, const GArray *pids, const struct selection *selection,
		int (*dump)(const GArray *pids))
{
	g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, watched_free);
	g_autoptr(GHashTable) groups = g_hash_table_new_full(NULL, NULL, NULL, group_free);
	int64_t search_due = 0;
	unsigned int hidden;
	int status = -1;

	if (pids)
		add_new(all, pids, selection);
	for (; status < 0; g_usleep(status < 0 ? LOOK_US : 0)) {
		int64_t now = g_get_monotonic_time();

		if (!pids && now >= search_due) {
			g_autoptr(GArray) found = process_list_find(&hidden);

			search_due =
				now + MIN(REST * (g_get_monotonic_time() - now), LONGEST_REST_US);
			add_new(all, found, selection);
		}
		g_hash_table_foreach_remove(all, has_ended, NULL);
		if (pids && !g_hash_table_size(all)) {
			complain("the processes have ended without a stall");
			return 0;
		}
		look_at_all(all, groups);
		status = dump_stalled(groups, (int64_t)(seconds * G_TIME_SPAN_SECOND), dump);
	}
	return status;
}
