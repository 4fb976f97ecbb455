// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "stack_groups.h"

#include "model/progress.h"
#include "output/output.h"
#include "stack_words.h"
#include "words.h"

struct group {
	/* The first of its threads, and all that their stacks share. */
	const struct dumped_thread *thread;
	const struct frame *frames;
	GPtrArray *processes;
	unsigned int threads;
	/* One of its threads stands for its process; and for one that a finding or advice names. */
	bool leads, is_blamed;
};

static void group_free(void *data)
{
	g_ptr_array_unref(AS(group, data)->processes);
	g_free(data);
}

static int odd_first(const void *left, const void *right)
{
	const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
	const int64_t differences[] = {
		a->thread->is_idle - b->thread->is_idle,
		b->is_blamed - a->is_blamed,
		b->leads - a->leads,
		(int64_t)a->processes->len - b->processes->len,
		thread_waits(a->thread) - thread_waits(b->thread),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
		if (differences[i])
			return differences[i] < 0 ? -1 : 1;
	return 0;
}

static struct group *group_for(GPtrArray *groups, GHashTable *known,
			       const struct dumped_thread *thread)
{
	/* A helper is idle whatever it does. */
	uint64_t how = thread->is_idle ? 0 : 1 + thread->activity;
	struct group *group = pair_lookup(known, (uintptr_t)thread->place, how);

	if (group)
		return group;
	group = g_new(struct group, 1);
	*group = (struct group){ thread, thread->frames, g_ptr_array_new() };
	pair_insert(known, (uintptr_t)thread->place, how, group);
	g_ptr_array_add(groups, group);
	return group;
}

static void add_job(struct inquiry *q, GPtrArray *groups, const struct dumped_job *job,
		    GHashTable *blamed)
{
	g_autoptr(GHashTable) known = pair_table_new(NULL);

	for (guint i = 0; i < job->processes->len; i++) {
		struct process *process = job->processes->pdata[i];

		for (guint j = 0; j < process->dump->threads->len; j++) {
			const struct dumped_thread *thread = process->dump->threads->pdata[j];
			struct group *group = group_for(groups, known, thread);
			GPtrArray *members = group->processes;

			group->threads++;
			group->frames = frames_in_common(q->model, group->frames, thread->frames) ?:
						thread->frames;
			group->leads |= thread == process->dump->lead;
			group->is_blamed |= thread == process->dump->lead &&
					    g_hash_table_contains(blamed, process);
			if (!members->len || members->pdata[members->len - 1] != process)
				g_ptr_array_add(members, process);
		}
	}
}

/* Empty for a recording, and for a dump that has no stacks. */
static GPtrArray *find_groups(struct inquiry *q)
{
	g_autoptr(GHashTable) blamed = g_hash_table_new(NULL, NULL);
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);

	for (guint i = 0; i < q->all->len; i++)
		if (finding_blames(q->all->pdata[i]))
			g_hash_table_add(blamed, AS(finding, q->all->pdata[i])->process);
	for (guint i = 0; i < q->model->dumped_jobs->len; i++) {
		const struct dumped_job *job = q->model->dumped_jobs->pdata[i];

		if (AS(process, job->processes->pdata[0])
			    ->dump->event->source->recorded[EV_DUMP(thread_stack)])
			add_job(q, groups, job, blamed);
	}
	g_ptr_array_sort(groups, odd_first);
	return groups;
}

static void print_group(struct inquiry *q, const struct group *group)
{
	g_autofree char *who = processes_in_words(q, group->processes);
	g_autoptr(GString) stack = g_string_new("");

	write_stack(stack, group->thread->place);
	g_string_append_printf(stack, "%s [%s", stack->len ? "" : "no stack",
			       activity_in_words(group->thread->activity));
	if (group->threads > group->processes->len)
		g_string_append_printf(stack, ", %u threads", group->threads);
	print_line("  %s: %s]", who, stack->str);
}

void print_stack_groups(struct inquiry *q, unsigned int most)
{
	g_autoptr(GPtrArray) groups = find_groups(q);
	const struct group *largest = NULL;
	unsigned int count = 0, idle = 0, hidden = 0;

	for (guint i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];

		idle += group->thread->is_idle ? group->threads : 0;
		count += !group->thread->is_idle;
		if (group->leads && (!largest || group->processes->len > largest->processes->len))
			largest = group;
	}
	if (!count)
		return;
	print_line("%s", "");
	print_line("Where the threads are:");
	/* The odd ones mean little without the usual one. */
	for (unsigned int i = 0; i < count; i++) {
		if (i < most || groups->pdata[i] == largest)
			print_group(q, groups->pdata[i]);
		else
			hidden++;
	}
	if (hidden)
		print_line("  and %u more group%s, which --json has", hidden,
			   hidden == 1 ? "" : "s");
	if (idle)
		print_line("  and %u idle helper thread%s", idle, idle == 1 ? "" : "s");
}

struct json_object *stack_json(const struct frame *frame)
{
	struct json_object *array = json_object_new_array();

	for (; frame; frame = frame->caller) {
		struct json_object *entry = json_object_new_object();

		put_text(entry, "function", *frame->function ? frame->function : NULL);
		put_text(entry, "module", *frame->module ? frame->module : NULL);
		put_text(entry, "file", *frame->file ? frame->file : NULL);
		put_count(entry, "line", frame->line ? (int64_t)frame->line : RDMA_ABSENT);
		put(entry, "offset", frame->offset ? hex_json(frame->offset) : NULL);
		json_object_array_add(array, entry);
	}
	return array;
}

struct json_object *stack_groups_json(struct inquiry *q)
{
	g_autoptr(GPtrArray) groups = find_groups(q);
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];
		struct json_object *entry = json_object_new_object();

		put(entry, "frames", stack_json(group->frames));
		put(entry, "processes", processes_json(group->processes));
		put_count(entry, "threads", group->threads);
		put_text(entry, "activity",
			 group->thread->is_idle ? "idle" :
						  activity_in_words(group->thread->activity));
		json_object_array_add(array, entry);
	}
	return array;
}
