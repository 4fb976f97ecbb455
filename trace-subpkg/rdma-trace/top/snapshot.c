// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "snapshot.h"
#include "target/public.h"

#include <infiniband/verbs.h>

static void add_queue(GArray *queues, const struct target *target, const struct live_queue *queue,
		      const struct qp_depths *depths)
{
	struct seen_queue seen = { SLOT_QP, queue->id, queue->qp_num, .setup = queue->setup,
				   .depths = *depths };
	struct ibv_cq cq;

	if (queue->kind == LIVE_SRQ || queue->is_parents)
		return;
	if (queue->kind == LIVE_CQ) {
		if (queue->ring.is_devx)
			cq = (struct ibv_cq){ .handle = queue->ring.number,
					      .cqe = (int)queue->ring.count };
		else if (!TARGET_GET(target, queue->address, &cq))
			return;
		seen = (struct seen_queue){ SLOT_CQ, queue->id, cq.handle, .size = cq.cqe,
					    .depths = *depths };
	}
	g_strlcpy(seen.dev, queue->device->name, sizeof(seen.dev));
	g_array_append_val(queues, seen);
}

void snapshot_write(const struct target *target, FILE *to)
{
	g_autoptr(GArray) queues = g_array_new(false, false, sizeof(struct seen_queue));
	const struct live_objects *objects = any_objects_now(target);
	g_autofree struct qp_depths *depths = objects ? queues_measure(target, objects) : NULL;
	struct snapshot snapshot = {};

	for (guint i = 0; objects && i < objects->queues->len; i++)
		add_queue(queues, target, &g_array_index(objects->queues, struct live_queue, i),
			  &depths[i]);
	snapshot.count = queues->len;
	snapshot.is_searched = !target->root;
	snapshot.is_counting = target->root && live_slots_are_counting(target);
	snapshot.taken_us = g_get_monotonic_time();
	fwrite(&snapshot, sizeof(snapshot), 1, to);
	if (queues->len)
		fwrite(queues->data, sizeof(struct seen_queue), queues->len, to);
	if (target->root)
		live_slots_copy(target, to);
}

const struct snapshot *snapshot_from(GBytes *answer, const char **counters, size_t *size)
{
	const struct snapshot *snapshot = g_bytes_get_data(answer, size);

	if (*size < sizeof(*snapshot) ||
	    (*size - sizeof(*snapshot)) / sizeof(struct seen_queue) < snapshot->count)
		return NULL;
	*counters = (const char *)&snapshot->queues[snapshot->count];
	*size -= *counters - (const char *)snapshot;
	return snapshot;
}
