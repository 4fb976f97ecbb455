// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "sample.h"

#define SLOTS_PER_COPY 32

static guint hash_queue(gconstpointer key)
{
	const struct queue *queue = key;

	return g_int64_hash(&queue->id) ^ (guint)queue->pid;
}

static gboolean same_queue(gconstpointer left, gconstpointer right)
{
	const struct queue *a = left, *b = right;

	return a->pid == b->pid && a->id == b->id;
}

struct sample *sample_new(void)
{
	struct sample *sample = g_new0(struct sample, 1);

	sample->taken_us = g_get_monotonic_time();
	sample->queues = g_ptr_array_new_with_free_func(g_free);
	sample->index = g_hash_table_new(hash_queue, same_queue);
	sample->processes = g_hash_table_new(NULL, NULL);
	return sample;
}

void sample_free(struct sample *sample)
{
	if (!sample)
		return;
	g_hash_table_unref(sample->processes);
	g_hash_table_unref(sample->index);
	g_ptr_array_unref(sample->queues);
	g_free(sample);
}

/* Through the kernel, so that a page that cannot be had is an error and no SIGBUS. */
static bool copy(void *to, const void *from, size_t size)
{
	struct iovec local = { to, size }, remote = { (void *)from, size };

	return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

/* Returns the sample's copy of the queue, which may have been added before. */
static struct queue *add_queue(struct sample *sample, struct queue *queue,
			       const struct process *process)
{
	struct queue *kept;

	queue->pid = process->status.pid;
	queue->process = process;
	queue->taken_us = sample->taken_us;
	kept = g_hash_table_lookup(sample->index, queue);
	if (kept)
		return kept;
	kept = g_new(struct queue, 1);
	*kept = *queue;
	g_ptr_array_add(sample->queues, kept);
	g_hash_table_add(sample->index, kept);
	g_hash_table_add(sample->processes, (void *)process);
	return kept;
}

size_t slots_in_use(const void *memory, size_t size)
{
	struct counters_header header;

	if (size < COUNTERS_SLOT_SIZE || !copy(&header, memory, sizeof(header)) ||
	    memcmp(header.magic, COUNTERS_MAGIC, sizeof(header.magic)) != 0)
		return 0;
	return MIN(MIN(header.used, COUNTERS_MAX_SLOTS), size / COUNTERS_SLOT_SIZE);
}

void sample_add_segment(struct sample *sample, const void *memory, size_t size,
			const struct process *process)
{
	static struct counters_slot slots[SLOTS_PER_COPY];
	size_t used = slots_in_use(memory, size), first, count, i;
	struct queue queue;

	for (first = 1; first < used; first += count) {
		count = MIN(used - first, SLOTS_PER_COPY);
		if (!copy(slots, (const char *)memory + first * COUNTERS_SLOT_SIZE,
			  count * COUNTERS_SLOT_SIZE))
			return;
		for (i = 0; i < count; i++)
			if (queue_decode(&queue, &slots[i]))
				add_queue(sample, &queue, process);
	}
}

/* False if the kernel has no such QP, so that it was found in freed memory. */
static bool take_kernels_word(struct queue *qp, const struct kernel_view *view)
{
	struct kernel_qp listed;

	if (!kernel_qp_find(view, qp->dev, qp->number, &listed))
		return !kernel_view_is_whole(view);
	qp->state = listed.state;
	qp->peer_qp_num = listed.dest_qp_num > 0 ? (int32_t)listed.dest_qp_num : UNKNOWN;
	return true;
}

void sample_add_answer(struct sample *sample, GBytes *answer, const struct process *process,
		       const struct kernel_view *view)
{
	guint first = sample->queues->len;
	const char *counters;
	size_t left, used;
	const struct snapshot *snapshot = snapshot_from(answer, &counters, &left);

	if (!snapshot)
		return;
	for (; (used = slots_in_use(counters, left) * COUNTERS_SLOT_SIZE); left -= used) {
		sample_add_segment(sample, counters, used, process);
		counters += used;
	}
	for (guint i = first; !snapshot->is_counting && i < sample->queues->len; i++)
		queue_distrust_counters(sample->queues->pdata[i]);
	for (uint32_t i = 0; i < snapshot->count; i++) {
		struct queue seen, *queue;

		queue_from_seen(&seen, &snapshot->queues[i]);
		if (snapshot->is_searched && seen.kind == SLOT_QP &&
		    !take_kernels_word(&seen, view))
			continue;
		queue = add_queue(sample, &seen, process);
		queue_add_depths(queue, &snapshot->queues[i].depths);
	}
	/* Use the snapshot's time, as a slow process may have delayed the sample. */
	for (guint i = first; i < sample->queues->len; i++)
		((struct queue *)sample->queues->pdata[i])->taken_us = snapshot->taken_us;
}

static int by_pid(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return a->status.pid - b->status.pid;
}

GList *sample_processes(const struct sample *sample)
{
	return g_list_sort(g_hash_table_get_keys(sample->processes), by_pid);
}

void sample_compare(struct sample *sample, const struct sample *before)
{
	sample->seconds = (double)MAX(sample->taken_us - before->taken_us, 1) / G_USEC_PER_SEC;
	for (guint i = 0; i < sample->queues->len; i++) {
		struct queue *queue = sample->queues->pdata[i];
		const struct queue *earlier = g_hash_table_lookup(before->index, queue);

		if (earlier)
			queue_compare(queue, earlier);
	}
}
