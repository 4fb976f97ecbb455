// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "arrivals.h"
#include "losses.h"
#include "places.h"
#include "requests.h"

#define SWEEP_PERIOD_NS 2000000
/* Sweeps take at most one part in so many of a polling thread's time. */
#define SWEEP_SHARE 8

/* FIRE() has the compiler treat what follows as cold. */
#define FIRE_OFTEN(event, ...) \
	rdma_core_verbs_##event##_fire(&(struct rdma_core_verbs_##event){ __VA_ARGS__ })

struct entries {
	int32_t count;
	const uint64_t *addrs;
	const uint32_t *lengths, *lkeys;
};

#define ENTRIES_OF(e)                                                                         \
	(&(struct entries){ (e)->sge_addr ? (e)->num_sge : 0, (e)->sge_addr, (e)->sge_length, \
			    (e)->sge_lkey })

static bool is_send(int opcode)
{
	return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM ||
	       opcode == IBV_WR_SEND_WITH_INV;
}

static bool has_source(int opcode)
{
	return is_send(opcode) || opcode == IBV_WR_RDMA_WRITE ||
	       opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

static uint64_t arrivals(void)
{
	return __atomic_load_n(&check_state.arrivals, __ATOMIC_RELAXED);
}

static int64_t length_of(const struct pending *request)
{
	int64_t length = 0;

	for (int i = 0; i < request->piece_count; i++)
		length += request->pieces[i].range.end - request->pieces[i].range.start;
	return length;
}

/* An SRQ has no number, and its requests no QP until they complete. */
#define REQUEST_FIELDS(qp, request)                                                     \
	(qp)->number ? (qp)->id : 0, (qp)->number, (request)->wr_id, (request)->opcode, \
		(request)->pieces[0].range.start, length_of(request), (request)->site

/* Of its first `length` bytes. */
static inline bool sum_request(const struct pending *request, uint64_t length, uint64_t *result)
{
	struct sum sum = {};

	for (int i = 0; i < request->piece_count && length; i++) {
		struct piece piece = request->pieces[i];
		uint64_t size = MIN(piece.range.end - piece.range.start, length);

		piece.range.end = piece.range.start + size;
		if (!sum_piece(&sum, &piece))
			return false;
		length -= size;
	}
	*result = sum_end(&sum);
	return request->piece_count;
}

/* Only the losses up to `known` are sure to have come before the device's access. */
static inline void look_for_losses(const struct checked_qp *qp, const struct pending *request,
				   uint64_t length, uint32_t known)
{
	for (int i = 0; i < request->piece_count && length; i++) {
		const struct piece *piece = &request->pieces[i];
		uint64_t size = MIN(piece->range.end - piece->range.start, length);
		struct region *region = piece->region;
		bool is_first_use;
		uint32_t loss;

		length -= size;
		if (likely(!__atomic_load_n(&region->loss_count, __ATOMIC_RELAXED)) ||
		    __atomic_load_n(&region->serial, __ATOMIC_RELAXED) != piece->serial)
			continue;
		loss = loss_in(region,
			       (struct range){ piece->range.start, piece->range.start + size },
			       known, &is_first_use);
		if (is_first_use)
			FIRE(stale_request, REQUEST_FIELDS(qp, request), region->mr, region->lkey,
			     region->rkey, loss);
	}
}

/* Leaves none unless each lies within a region that may be read. */
static inline void set_pieces(const struct work_queue *queue, struct pending *request,
			      const struct entries *entries)
{
	int count = 0;

	if (!entries->lkeys || entries->count > queue->max_pieces)
		return;
	for (int i = 0; i < entries->count; i++) {
		struct region *region = region_with_key(queue->device, entries->lkeys[i]);
		uint64_t offset, size, length = entries->lengths[i];

		if (!length)
			continue;
		if (!region)
			return;
		offset = entries->addrs[i] - region->iova;
		size = region->range.end - region->range.start;
		if (offset > size || length > size - offset)
			return;
		offset += region->range.start;
		request->pieces[count++] =
			(struct piece){ region,
					__atomic_load_n(&region->serial, __ATOMIC_RELAXED),
					{ offset, offset + length } };
	}
	request->piece_count = count;
}

/* With the queue locked. Returns NULL if the request is not followed. */
static inline struct pending *add(struct work_queue *queue, uint64_t wr_id, int opcode,
				  bool signalled, const struct entries *entries)
{
	struct pending *request;

	if (unlikely(queue->is_blind || (!queue->ring && !queue_map(queue))))
		return NULL;
	if (unlikely(queue->has_early && signalled)) {
		queue->has_early = false;
		queue->is_blind = wr_id != queue->early_wr_id;
		if (!queue->is_unordered)
			queue->first = queue->last;
		return NULL;
	}
	/* Its completions are polled where we do not see it, or an SRQ has passed one over. */
	if (unlikely(queue->last - queue->first == queue->size)) {
		queue->first++;
		queue->in_doubt |= !queue->is_unordered || opcode != RDMA_ABSENT;
	}
	/* Each receive has a completion, whose wr_id shows a wrong order. */
	if (queue->first == queue->last)
		queue->in_doubt = false;
	else if (queue->poster != &in_check && opcode != RDMA_ABSENT)
		queue->in_doubt = true;
	queue->poster = &in_check;

	request = pending_at(queue, queue->last++);
	*request = (struct pending){ .wr_id = wr_id,
				     .arrivals = arrivals(),
				     .message = RDMA_ABSENT,
				     .opcode = opcode,
				     .signalled = signalled };
	set_pieces(queue, request, entries);
	return request;
}

/* The provider has just read it. But a thread that polls its completion may free it. */
static bool sum_inline_data(const struct work_queue *queue, const struct entries *entries,
			    uint64_t *result)
{
	struct sum sum = {};

	for (int i = 0; i < entries->count; i++) {
		uintptr_t start = entries->addrs[i];

		if (queue->poller == &in_check)
			sum_add(&sum, (const void *)start, entries->lengths[i]);
		else if (!sum_copy(&sum, (struct range){ start, start + entries->lengths[i] }))
			return false;
	}
	*result = sum_end(&sum);
	return entries->count;
}

void send_posted(const struct rdma_core_verbs_post_send *e)
{
	const struct entries *entries = ENTRIES_OF(e);
	struct checked_qp *qp = checked_qp(e->qp);
	uint32_t site = place_of_caller();
	int64_t message = RDMA_ABSENT;
	struct pending *request;

	if (!qp)
		return;
	if (e->remote_addr != RDMA_ABSENT && e->length > 0 && post_start.time)
		FIRE_OFTEN(remote_access, qp->id, qp->number, e->wr_id, e->opcode, e->length, site,
			   e->remote_addr, e->rkey, post_start.time);
	spin_lock(&qp->send.lock);
	if (qp->is_rc && qp->sent >= 0 &&
	    (is_send(e->opcode) || e->opcode == IBV_WR_RDMA_WRITE_WITH_IMM))
		message = qp->sent++;
	request = add(&qp->send, e->wr_id, e->opcode,
		      e->send_flags & IBV_SEND_SIGNALED || qp->signals_all, entries);
	if (!request)
		goto out;
	request->site = site;
	if (is_send(e->opcode) && !qp->send.in_doubt)
		request->message = message;
	if (e->opcode == IBV_WR_RDMA_READ && request->piece_count)
		request->source =
			key_of(e->rkey, 0) + e->remote_addr - request->pieces[0].range.start;
	if (!(e->send_flags & IBV_SEND_INLINE))
		request->has_sum =
			has_source(e->opcode) && sum_request(request, UINT64_MAX, &request->sum);
	else if (request->message >= 0 && !sum_inline_data(&qp->send, entries, &request->sum))
		request->message = RDMA_ABSENT;
	if (request->message >= 0 && (request->has_sum || e->send_flags & IBV_SEND_INLINE))
		FIRE_OFTEN(sent_digest, qp->id, qp->number, message,
			   digest_of_message(request->sum, message), digest_key_id());
	look_for_losses(qp, request, UINT64_MAX, post_start.losses);
out:
	spin_unlock(&qp->send.lock);
}

static inline void add_receive(struct checked_qp *qp, uint64_t wr_id, const struct entries *entries)
{
	struct pending *request;

	if (!qp)
		return;
	spin_lock(&qp->recv.lock);
	request = add(&qp->recv, wr_id, RDMA_ABSENT, true, entries);
	if (request && request->piece_count) {
		request->site = place_of_caller();
		look_for_losses(qp, request, UINT64_MAX,
				__atomic_load_n(&check_state.losses, __ATOMIC_RELAXED));
	}
	spin_unlock(&qp->recv.lock);
}

void receive_posted(const struct rdma_core_verbs_post_recv *e)
{
	add_receive(checked_qp(e->qp), e->wr_id, ENTRIES_OF(e));
}

void shared_receive_posted(const struct rdma_core_verbs_post_srq_recv *e)
{
	add_receive(checked_qp(e->srq), e->wr_id, ENTRIES_OF(e));
}

/* With the queue locked. Returns the index of the request that the completion is for, or last. */
static inline uint32_t find(struct work_queue *queue, uint64_t wr_id)
{
	uint32_t index;

	queue->poller = &in_check;
	for (index = queue->first; index != queue->last; index++) {
		const struct pending *request = pending_at(queue, index);

		if (!request->signalled || request->is_done)
			continue;
		if (request->wr_id == wr_id)
			return index;
		queue->in_doubt |= !queue->is_unordered;
	}
	queue->is_blind |= queue->has_early;
	queue->has_early = true;
	queue->early_wr_id = wr_id;
	return index;
}

static inline void drop_done(struct work_queue *queue)
{
	while (queue->first != queue->last && pending_at(queue, queue->first)->is_done)
		queue->first++;
}

static inline void source_is_free(const struct checked_qp *qp, const struct pending *request)
{
	bool is_sure = !qp->send.in_doubt;
	uint64_t sum;

	if (!sum_request(request, UINT64_MAX, &sum) ||
	    likely(sum == request->sum && !request->unfinished))
		return;
	FIRE(buffer_changed, REQUEST_FIELDS(qp, request), OR_ABSENT(is_sure, request->message),
	     OR_ABSENT(request->message >= 0, digest_of_message(sum, request->message)),
	     request->changed ? request->was_answered : request->arrivals != arrivals(),
	     OR_ABSENT(is_sure && request->unfinished, request->unfinished));
}

static inline uint64_t count_arrival(void)
{
	return __atomic_add_fetch(&check_state.arrivals, 1, __ATOMIC_RELAXED);
}

/* Returns whether the sum of what it got is known. */
static inline bool has_arrived(struct checked_cq *cq, const struct checked_qp *qp,
			       const struct pending *request, uint64_t length, uint64_t number,
			       uint64_t *sum)
{
	struct piece filled;
	uint64_t first;

	if (!sum_request(request, length, sum))
		return false;
	filled = request->pieces[0];
	first = *sum;
	if (length <= filled.range.end - filled.range.start)
		filled.range.end = filled.range.start + length;
	else if (!sum_request(request, filled.range.end - filled.range.start, &first))
		return true;
	note_arrival(cq, qp, request, &filled, first, number);
	return true;
}

static void send_completed(struct checked_qp *qp, uint64_t wr_id)
{
	struct work_queue *queue = &qp->send;
	uint32_t index, from;
	uint64_t sum;

	spin_lock(&queue->lock);
	index = queue->is_blind ? queue->last : find(queue, wr_id);
	if (index == queue->last)
		goto out;
	/* It also ends the unsignalled requests before it. */
	for (from = index; from != queue->first; from--)
		if (queue->is_unordered && pending_at(queue, from - 1)->signalled)
			break;
	for (; from != index + 1; from++) {
		struct pending *request = pending_at(queue, from);

		request->is_done = true;
		if (request->has_sum) {
			source_is_free(qp, request);
		} else if (request->opcode == IBV_WR_RDMA_READ) {
			uint64_t number = count_arrival();

			if (!queue->in_doubt)
				has_arrived(qp->send_cq, qp, request, length_of(request), number,
					    &sum);
		}
	}
	drop_done(queue);
out:
	spin_unlock(&queue->lock);
}

static void receive_completed(struct checked_qp *qp, const struct rdma_core_verbs_completion *e)
{
	struct work_queue *queue = qp->srq ? &qp->srq->recv : &qp->recv;
	uint64_t number = count_arrival(), sum;
	int64_t message = RDMA_ABSENT;
	struct pending *request;
	uint32_t index;

	spin_lock(&queue->lock);
	if (qp->is_rc && qp->received >= 0)
		message = qp->received++;
	index = queue->is_blind ? queue->last : find(queue, e->wr_id);
	if (index == queue->last)
		goto out;
	request = pending_at(queue, index);
	request->is_done = true;
	if (e->opcode == IBV_WC_RECV && e->byte_len > 0) {
		request->message = OR_ABSENT(!queue->in_doubt, message);
		look_for_losses(qp, request, e->byte_len,
				__atomic_load_n(&qp->recv_cq->losses_when_empty, __ATOMIC_RELAXED));
		if (has_arrived(qp->recv_cq, qp, request, e->byte_len, number, &sum) &&
		    request->message >= 0)
			FIRE_OFTEN(received_digest, qp->id, qp->number, message,
				   digest_of_message(sum, message), digest_key_id());
	}
	if (!queue->is_unordered)
		queue->first = index;
	drop_done(queue);
out:
	spin_unlock(&queue->lock);
}

static struct checked_qp *completed_qp(int64_t cq_id, int32_t number)
{
	struct checked_cq *cq;

	if (likely(number != RDMA_ABSENT))
		return qp_of_completion(cq_id, number);
	count_arrival();
	cq = checked_cq(cq_id);
	if (cq)
		__atomic_store_n(&cq->is_blind, true, __ATOMIC_RELAXED);
	return NULL;
}

void request_completed(const struct rdma_core_verbs_completion *e)
{
	struct checked_qp *qp = completed_qp(e->cq, e->qp_num);

	if (qp && !(e->opcode & IBV_WC_RECV))
		send_completed(qp, e->wr_id);
	else if (qp && qp->recv_cq)
		receive_completed(qp, e);
}

void request_failed(const struct rdma_core_verbs_completion_failed *e)
{
	struct checked_qp *qp = completed_qp(e->cq, e->qp_num);
	struct work_queue *shared = qp && qp->srq ? &qp->srq->recv : NULL;

	if (qp)
		qp_restart(qp, false);
	if (!shared)
		return;
	/* If it is a send's with the same wr_id, the receive's own will find nothing, and blind the SRQ. */
	spin_lock(&shared->lock);
	for (uint32_t i = shared->first; i != shared->last; i++) {
		struct pending *request = pending_at(shared, i);

		if (request->wr_id == e->wr_id && !request->is_done) {
			request->is_done = true;
			break;
		}
	}
	drop_done(shared);
	spin_unlock(&shared->lock);
}

static void sweep_request(struct pending *request, int64_t empty_after)
{
	uint64_t sum;

	/* Most complete before a second sweep, and are spared the reading. */
	if (!request->was_swept) {
		request->was_swept = true;
	} else if (request->changed) {
		request->unfinished = MAX(empty_after - request->changed, request->unfinished);
	} else if (sum_request(request, UINT64_MAX, &sum) && sum != request->sum) {
		request->changed = coarse_now();
		request->was_answered = request->arrivals != arrivals();
	}
}

/* An unsignalled request is known to be unfinished only behind a signalled one that is. */
static void sweep_queue(struct work_queue *queue, int64_t empty_after)
{
	bool is_behind = false;

	spin_lock(&queue->lock);
	for (uint32_t i = queue->first; i != queue->last && !queue->is_blind; i++) {
		struct pending *request = pending_at(queue, i);

		is_behind = request->signalled || (is_behind && !queue->is_unordered);
		if (is_behind && request->has_sum && !request->is_done)
			sweep_request(request, empty_after);
	}
	spin_unlock(&queue->lock);
}

void sweep(struct checked_cq *cq, int64_t empty_after)
{
	int64_t begun = rdma_trace_now();

	if (__atomic_load_n(&cq->is_blind, __ATOMIC_RELAXED))
		return;
	spin_lock(&cq->lock);
	for (struct checked_qp *qp = cq->senders; qp; qp = qp->next)
		sweep_queue(&qp->send, empty_after);
	spin_unlock(&cq->lock);
	__atomic_store_n(&cq->next_sweep,
			 empty_after + SWEEP_PERIOD_NS + SWEEP_SHARE * (rdma_trace_now() - begun),
			 __ATOMIC_RELAXED);
}
