// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <netinet/in.h>

#include "samples.h"

#include "catalogue/catalogue.h"
#include "direct.h"

static void add_qp(const struct live_queue *queue, const struct queue_look *now,
		   const struct queue_look *before, FILE *capture)
{
	char gid[INET6_ADDRSTRLEN];

	capture_add(capture, EV_DUMP(qp_sample),
		    &(struct rdma_core_dump_qp_sample){
			    queue->device->name, queue->id, queue->qp_num,
			    (int64_t)(now->requests - before->requests),
			    (int64_t)(now->bytes - before->bytes), now->count, now->unfinished,
			    now->target.qp_num, now->target.lid,
			    direct_gid_text(&now->target, gid) });
}

struct sampled {
	int64_t id;
	struct queue_look look;
};

bool samples_add_changes(const struct target *target, FILE *capture)
{
	static GHashTable *earlier;
	const struct live_objects *objects = live_objects_now(target);
	g_autoptr(GHashTable) known = earlier;

	earlier = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	if (!objects)
		return false;
	direct_refresh(target, objects, capture);
	for (guint i = 0; i < objects->queues->len; i++) {
		const struct live_queue *queue =
			&g_array_index(objects->queues, struct live_queue, i);
		const struct sampled *before =
			known ? g_hash_table_lookup(known, &queue->id) : NULL;
		struct sampled now = { queue->id };

		if (!queue->is_direct || !direct_queues.sends(target, queue, true, &now.look))
			continue;
		g_hash_table_add(earlier, g_memdup2(&now, sizeof(now)));
		if (before && before->look.mark == now.look.mark &&
		    before->look.count == now.look.count &&
		    before->look.requests == now.look.requests)
			continue;
		if (queue->kind == LIVE_QP)
			add_qp(queue, &now.look, &(before ?: &now)->look, capture);
		else
			capture_add(capture, EV_DUMP(cq_sample),
				    &(struct rdma_core_dump_cq_sample){
					    queue->device->name, queue->id, now.look.received,
					    (int16_t)(before ? before->look.mark != now.look.mark :
							       now.look.mark != 0) });
	}
	return true;
}
