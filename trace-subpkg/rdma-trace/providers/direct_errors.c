// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The errors that a CQ's ring still holds, polled or not. */
#include <netinet/in.h>

#include <trace-subpkg/abi/live.h>

#include "direct.h"

/* Of one CQ. */
#define MOST_ERRORS 16
#define MOST_SEARCHED 4096

struct search {
	const struct target *target;
	const struct live_objects *objects;
	const struct live_queue *cq;
	FILE *capture;
	unsigned int count;
};

static const struct live_queue *qp_of(const struct live_objects *objects,
				      const struct live_queue *cq, uint32_t number)
{
	for (guint i = 0; i < objects->queues->len; i++) {
		const struct live_queue *qp = &g_array_index(objects->queues, struct live_queue, i);

		if (qp->kind == LIVE_QP && qp->qp_num == number &&
		    (qp->send_cq == cq->id || qp->recv_cq == cq->id))
			return qp;
	}
	return NULL;
}

void add_ring_error(const struct target *target, const struct live_objects *objects,
		    const struct live_queue *cq, const struct direct_completion *completion,
		    FILE *capture)
{
	const struct live_queue *qp = qp_of(objects, cq, completion->qp_num);
	const struct queue_reader *reader = qp ? reader_of(qp) : NULL;
	struct rdma_core_verbs_direct_error e = { .dev = cq->device->name,
						  .cq = cq->id,
						  .qp = qp ? qp->id : RDMA_ABSENT };
	char gid[INET6_ADDRSTRLEN];
	struct direct_ring ring;
	bool has_ring = reader && reader->ring && reader->ring(target, qp, 0, &ring);

	direct_describe_error(MEMORY_OF(target), has_ring ? &ring : NULL, completion, &e, gid);
	capture_add_wide(capture, "rdma_core_verbs:direct_error", &e, NULL);
}

static void see(const struct direct_completion *completion, void *data)
{
	struct search *s = data;

	if (completion->is_error && s->count++ < MOST_ERRORS)
		add_ring_error(s->target, s->objects, s->cq, completion, s->capture);
}

void add_ring_errors(const struct target *target, const struct live_objects *objects, FILE *capture)
{
	for (guint i = 0; i < objects->queues->len; i++) {
		const struct live_queue *cq = &g_array_index(objects->queues, struct live_queue, i);
		const struct queue_reader *reader = cq->kind == LIVE_CQ ? reader_of(cq) : NULL;
		struct search search = { target, objects, cq, capture };
		struct direct_position position;
		struct direct_ring ring;

		for (unsigned int j = 0;
		     reader && reader->ring && reader->ring(target, cq, j, &ring); j++)
			if (direct_find_position(MEMORY_OF(target), &ring, &position))
				direct_completions(MEMORY_OF(target), &ring, position.written,
						   MIN(position.kept, MOST_SEARCHED), see, &search);
	}
}
