// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "pieces.h"
#include "wait_graph.h"

#define LARGEST_PIECE 2048
/* Rings of small slots, such as NCCL's and perftest's, wrap around before this. */
#define SHORTEST_RUN 32768
/* An unsignalled request stays pending long after it is done, so only the pace shows a queue. */
#define BACK_TO_BACK (MILLISECOND / 10)

void pieces_end_run(struct pieces *pieces)
{
	struct piece_figures *all = &pieces->long_runs, *run = &pieces->run;

	/* Pieces that each wait for the last may be written as they come, and cannot be merged. */
	if (run->bytes >= SHORTEST_RUN && run->queued >= run->count / 2) {
		all->runs++;
		all->count += run->count;
		all->bytes += run->bytes;
		all->ns += run->ns;
	}
	*run = (struct piece_figures){};
}

void pieces_note(struct connection *connection, const struct event *post)
{
	const struct rdma_core_verbs_post_send *e = VERBS(post, post_send);
	const struct queue *queue = &connection->qp->queue[SEND];
	struct pieces *pieces = &connection->pieces;
	int64_t gap = post->time - pieces->last_time;
	uint64_t local;

	/* Other requests, such as a flag after each batch, do not end a run. */
	if ((e->opcode != IBV_WR_RDMA_READ && e->opcode != IBV_WR_RDMA_WRITE) || e->length <= 0 ||
	    e->length > LARGEST_PIECE || e->num_sge != 1 || !e->sge_addr ||
	    e->send_flags & IBV_SEND_INLINE)
		return;
	memcpy(&local, e->sge_addr, sizeof(local));

	if (e->opcode != pieces->opcode || e->rkey != pieces->rkey || local != pieces->local_end ||
	    (uint64_t)e->remote_addr != pieces->remote_end) {
		pieces_end_run(pieces);
	} else if (gap < SHORT_WAIT) {
		pieces->run.ns += gap;
		pieces->run.queued +=
			gap < BACK_TO_BACK ||
			(queue->depth && queue_at(queue, queue->depth - 1)->signalled);
	}
	pieces->run.count++;
	pieces->run.bytes += e->length;
	if (pieces->run.bytes >= SHORTEST_RUN && pieces->run.bytes - e->length < SHORTEST_RUN &&
	    !pieces->long_runs.runs)
		event_replace(&pieces->example, post);

	pieces->opcode = e->opcode;
	pieces->rkey = e->rkey;
	pieces->local_end = local + e->length;
	pieces->remote_end = (uint64_t)e->remote_addr + e->length;
	pieces->last_time = post->time;
}
