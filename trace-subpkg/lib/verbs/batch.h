/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Copies of the requests in one call. Their events wait for the call's result,
 * but by then another thread may have seen a completion and freed the original.
 */
#ifndef RDMA_TRACE_BATCH_H
#define RDMA_TRACE_BATCH_H

#include "wrap.h"

/* A chain that loops must end somewhere. */
#define BATCH_MAX_REQUESTS (1 << 17)
#define BATCH_MAX_SGES (1 << 22)

struct request {
	/* A receive uses only wr_id, length and num_sge. */
	struct rdma_core_verbs_post_send e;
	/* The host's own, to compare with bad_wr and never to follow. */
	const void *wr;
	struct rdma_core_verbs_bind_mw *binding;
	uint32_t first_sge;
};

struct batch {
	struct request *requests;
	uint32_t count, room;
	uint64_t *addrs;
	uint32_t *lengths, *lkeys;
	uint32_t sge_count, sge_room;
	/* Memory ran out, so the requests after these are missing. */
	bool incomplete;
	/* It has bindings, or has grown, since it was last put away. */
	bool needs_care;
	/* While it is spare: the next such, and how many of those there are. */
	struct batch *next;
	uint32_t others;
};

/* Each thread keeps its last batches for the next calls. It may build several at a time. */
extern __thread struct batch *spare_batch __attribute__((tls_model("initial-exec")));
/* Whether that will be freed when the thread ends. */
extern __thread bool thread_is_watched __attribute__((tls_model("initial-exec")));

/* These keep errno. */
struct batch *batch_new(void);
void batch_free(struct batch *batch);
void batch_put_away(struct batch *batch);
bool batch_grow(struct batch *batch);
bool batch_grow_sges(struct batch *batch, size_t more);
void batch_add_binding(struct batch *batch, struct request *request, const struct ibv_qp *qp,
		       const struct ibv_mw *mw, uint32_t rkey, const struct ibv_mw_bind_info *info);

/* Returns an empty batch, or NULL if there is no memory. */
static inline struct batch *batch_take(void)
{
	struct batch *batch = spare_batch;

	if (!batch)
		return batch_new();
	spare_batch = batch->next;
	batch->next = NULL;
	batch->others = 0;
	return batch;
}

/* Ends a batch. Another thread may have begun it. */
static inline void batch_keep_or_free(struct batch *batch)
{
	if (unlikely(batch->needs_care || spare_batch || !thread_is_watched)) {
		batch_put_away(batch);
		return;
	}
	batch->count = 0;
	batch->sge_count = 0;
	spare_batch = batch;
}

static inline bool batch_has_room(const struct batch *batch)
{
	return likely(batch->count < batch->room);
}

/* Returns a request that the caller must fill in, or NULL. */
static inline struct request *batch_add(struct batch *batch, const void *wr)
{
	struct request *request;

	if (!batch_has_room(batch) && !batch_grow(batch))
		return NULL;
	request = &batch->requests[batch->count++];
	request->wr = wr;
	request->binding = NULL;
	request->first_sge = batch->sge_count;
	return request;
}

static inline bool batch_has_sge_room(const struct batch *batch, size_t count)
{
	return likely(count <= batch->sge_room - batch->sge_count);
}

static inline bool batch_reserve_sges(struct batch *batch, size_t count)
{
	return batch_has_sge_room(batch, count) || batch_grow_sges(batch, count);
}

static inline void batch_add_sge(struct batch *batch, uint64_t addr, uint32_t length, uint32_t lkey)
{
	uint32_t i = batch->sge_count++;

	batch->addrs[i] = addr;
	batch->lengths[i] = length;
	batch->lkeys[i] = lkey;
}

/* A provider refuses too many entries unread, so they may not all be there. */
static inline bool sges_are_readable(const struct ibv_sge *sges, int64_t count, int64_t max_sge)
{
	return !count || (sges && count > 0 && count <= (max_sge ?: 1));
}

/* Sets the request's num_sge and length, and copies its entries. */
static inline void batch_set_sges(struct batch *batch, struct request *request,
				  const struct ibv_sge *sges, int count, int64_t max_sge)
{
	int64_t length = 0;
	int i;

	request->e.num_sge = count;
	request->e.length = RDMA_ABSENT;
	if (!sges_are_readable(sges, count, max_sge) || !batch_reserve_sges(batch, count))
		return;
	request->first_sge = batch->sge_count;
	for (i = 0; i < count; i++) {
		batch_add_sge(batch, sges[i].addr, sges[i].length, sges[i].lkey);
		length += sges[i].length;
	}
	request->e.length = length;
}

/* Points the event at its entries. They move while the batch grows. */
static inline void batch_link_sges(const struct batch *batch, struct request *request)
{
	struct rdma_core_verbs_post_send *e = &request->e;
	bool known = e->length != RDMA_ABSENT && e->num_sge;

	e->sge_addr = known ? batch->addrs + request->first_sge : NULL;
	e->sge_length = known ? batch->lengths + request->first_sge : NULL;
	e->sge_lkey = known && !(e->send_flags & IBV_SEND_INLINE) ?
			      batch->lkeys + request->first_sge :
			      NULL;
}

/* Fills in a send request that has no data and no destination yet. */
static inline void request_init(struct request *request, int64_t qp, uint32_t qp_num,
				uint64_t wr_id, int opcode, unsigned int send_flags)
{
	request->e.qp = qp;
	request->e.qp_num = qp_num;
	request->e.wr_id = wr_id;
	request->e.opcode = opcode;
	request->e.send_flags = send_flags;
	request->e.length = 0;
	request->e.num_sge = 0;
	request->e.remote_addr = RDMA_ABSENT;
	request->e.rkey = RDMA_ABSENT;
	request->e.ah = 0;
	request->e.remote_qpn = RDMA_ABSENT;
	request->e.remote_qkey = RDMA_ABSENT;
}

/* Whether any of the events of a send request would go anywhere. */
static inline bool sends_are_wanted(void)
{
	return EITHER_WANTED(post_send) || WANTED(post_bind_mw);
}

/* Fires post_send for the first count requests. */
static inline void batch_fire_sends(struct batch *batch, uint32_t count)
{
	for (struct request *request = batch->requests; count; count--, request++) {
		if (WANTED(post_send)) {
			batch_link_sges(batch, request);
			rdma_core_verbs_post_send_fire(&request->e);
		}
		if (unlikely(request->binding))
			rdma_core_verbs_post_bind_mw_fire(request->binding);
	}
}

/* index and size are for the fields index and batch. */
void request_fire_refused(const struct request *request, int index, int size, int why);

#endif
