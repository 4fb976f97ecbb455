// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>

#include "layouts.h"
#include "target/search.h"

#define MOST_HISTORY 16384
#define MOST_WALKED 4096
#define NO_COMPLETION (-1)
/* UCX's structure begins with the ring's address and its index, and has all else within these. */
#define UCX_WORDS 8
#define SEARCH_US (2 * G_TIME_SPAN_SECOND)

struct state {
	int64_t id;
	const struct live_queue *queue;
	const char *obstacle;
	bool is_read, is_checked;
	struct queue_look look;

	/* A CQ's position and last entry. If that is still there, nothing has been lapped unseen. */
	struct direct_position position;
	struct direct_completion last;
	uint64_t entries;
	/* By a QP's number, 1 more than the index of its last completion; and whether it lacks none. */
	GHashTable *latest;
	bool is_whole;
	/* Where UCX keeps how far it has polled. */
	uintptr_t polled_at;
	bool was_searched;

	/* A QP's doorbell, as it is and as it was at the last walk; and its last completion then. */
	uint16_t posted, walked;
	int32_t done;
	bool was_walked;
};

struct refresh {
	const struct target *target;
	const struct live_objects *objects;
	FILE *capture;
	GArray *mappings;
	struct state *cq;
	/* CQs whose index is to be searched for, by the address that UCX has for the ring. */
	GHashTable *wanted;
};

static GHashTable *states;

static void state_free(void *data)
{
	g_clear_pointer(&((struct state *)data)->latest, g_hash_table_unref);
	g_free(data);
}

static struct state *state_of(int64_t id)
{
	return states ? g_hash_table_lookup(states, &id) : NULL;
}

void direct_walk_back(const struct target *target, const struct direct_ring *qp, uint16_t end,
		      uint32_t blocks,
		      bool (*see)(const struct direct_request *request, uint16_t index, void *data),
		      void *data)
{
	uint32_t left = MIN(MIN(blocks, qp->count), MOST_ENTRIES / 2), size;
	g_autofree char *copy = g_malloc((size_t)left * DIRECT_BLOCK);
	uint16_t first = end - left;
	struct direct_request request;

	if (!left || !direct_read_blocks(MEMORY_OF(target), qp, first, left, copy))
		return;
	do {
		/* A request names its own first block and its QP, and ends where the next begins. */
		for (size = 1; size <= MIN(left, DIRECT_MOST_BLOCKS); size++)
			if (direct_request_blocks(copy + (size_t)(left - size) * DIRECT_BLOCK,
						  qp->number, first + left - size) == size)
				break;
		if (size > MIN(left, DIRECT_MOST_BLOCKS))
			return;
		left -= size;
		direct_decode_request(copy + (size_t)left * DIRECT_BLOCK, qp->qp_type, &request);
	} while (see(&request, first + left, data));
}

/* A GPU's memory has addresses that hold nothing, or that belong to its driver. */
static bool is_in_memory(struct refresh *r, uint64_t address)
{
	const struct mapping *mapping;

	r->mappings = r->mappings ?: r->target->ops->mappings(r->target);
	mapping = mapping_at(r->mappings, address);
	return mapping && (is_plain_data(mapping) || maps_verbs_device(mapping));
}

static void check_once(struct refresh *r, struct state *s)
{
	const struct direct_ring *ring = &s->queue->ring;

	if (s->is_checked)
		return;
	s->is_checked = true;
	s->obstacle = s->queue->unreadable;
	if (ring->entries && (!is_in_memory(r, ring->entries) ||
			      (ring->doorbell && !is_in_memory(r, ring->doorbell))))
		s->obstacle = "it is in a device's memory";
}

static void keep_entry(const struct direct_completion *completion, void *data)
{
	*(struct direct_completion *)data = *completion;
}

static void see_entry(const struct direct_completion *completion, void *data)
{
	struct refresh *r = data;

	r->cq->last = *completion;
	r->cq->entries++;
	if (!completion->is_receive)
		g_hash_table_insert(r->cq->latest, GUINT_TO_POINTER(completion->qp_num),
				    GUINT_TO_POINTER(completion->index + 1U));
	if (completion->is_error && r->capture)
		add_ring_error(r->target, r->objects, r->cq->queue, completion, r->capture);
}

static bool read_history(struct refresh *r, struct state *s)
{
	const struct direct_ring *ring = &s->queue->ring;
	struct direct_completion last = { .qp_num = UINT32_MAX };
	struct direct_position now;
	uint32_t count;

	if (!direct_find_position(MEMORY_OF(r->target), ring, &now))
		return false;
	count = (now.written - s->position.written) & (2 * ring->count - 1);
	if (s->position.kept)
		direct_completions(MEMORY_OF(r->target), ring, s->position.written, 1, keep_entry,
				   &last);
	if (last.qp_num != s->last.qp_num || last.index != s->last.index ||
	    count > MIN(now.kept, MOST_HISTORY)) {
		g_hash_table_remove_all(s->latest);
		count = MIN(now.kept, MOST_HISTORY);
		s->is_whole = count == now.kept && now.kept < ring->count;
	}
	s->position = now;
	r->cq = s;
	return direct_completions(MEMORY_OF(r->target), ring, now.written, count, see_entry, r);
}

/* UCX points to the fields of the first entry, which are its last 64 bytes. */
static uintptr_t ucx_address(const struct direct_ring *cq)
{
	return cq->entries + cq->stride - 64;
}

/* The CQ's number lies between the index and the address of the doorbell record. */
static bool is_ucx_cq(const struct direct_ring *cq, const uintptr_t *words)
{
	uint32_t halves[UCX_WORDS * sizeof(*words) / sizeof(uint32_t)];
	size_t per_word = sizeof(*words) / sizeof(*halves);
	bool has_number = false;

	memcpy(halves, words, sizeof(halves));
	for (size_t i = per_word + 1; words[0] == ucx_address(cq) && i < G_N_ELEMENTS(halves);
	     i++) {
		if (has_number && words[i / per_word] == cq->doorbell)
			return true;
		has_number |= halves[i] == cq->number;
	}
	return false;
}

static bool see_words(uintptr_t address, const uintptr_t *words, size_t count, void *data)
{
	struct refresh *r = data;

	for (size_t i = 0; i < count; i++) {
		/* A ring is aligned to a page, which rules out nearly every word. */
		struct state *s = words[i] && !(words[i] & 0xfbf) ?
					  g_hash_table_lookup(r->wanted, (void *)words[i]) :
					  NULL;
		uintptr_t copy[UCX_WORDS], at = address + i * sizeof(*words);

		if (s && TARGET_GET(r->target, at, &copy) && is_ucx_cq(&s->queue->ring, copy)) {
			s->polled_at = at;
			g_hash_table_remove(r->wanted, (void *)words[i]);
		}
	}
	return g_hash_table_size(r->wanted);
}

/* A release build of UCX never writes the doorbell record, so a 0 there proves nothing. */
static bool read_polled(const struct target *target, const struct state *s, uint32_t *polled)
{
	uintptr_t words[UCX_WORDS];

	*polled = 0;
	if (!s->position.kept ||
	    (direct_doorbell(MEMORY_OF(target), &s->queue->ring, polled) && *polled))
		return true;
	if (!TARGET_GET(target, s->polled_at, &words) || !is_ucx_cq(&s->queue->ring, words))
		return false;
	memcpy(polled, &words[1], sizeof(*polled));
	return true;
}

static void read_cq(struct refresh *r, struct state *s)
{
	uint32_t polled;

	s->latest = s->latest ?: g_hash_table_new(NULL, NULL);
	s->is_read = read_history(r, s);
	if (!s->is_read || s->was_searched || !s->queue->ring.doorbell ||
	    read_polled(r->target, s, &polled))
		return;
	s->was_searched = true;
	g_hash_table_insert(r->wanted, (void *)ucx_address(&s->queue->ring), s);
}

static void count_unpolled(const struct target *target, struct state *s)
{
	uint32_t polled;

	s->look = (struct queue_look){ .failed = RDMA_ABSENT };
	if (!read_polled(target, s, &polled)) {
		s->look.count = s->look.received = RDMA_ABSENT;
		s->look.mark = s->entries;
		return;
	}
	if (!count_unpolled_entries(target, &s->queue->ring, polled, UINT32_MAX, &s->look))
		s->look.count = s->look.received = RDMA_ABSENT;
	s->look.is_untouched = false;
	s->look.mark = polled;
}

struct walk {
	struct state *qp;
	/* Blocks since the last completion, and since the last walk. */
	uint32_t open, fresh;
	/* What was seen of the fresh ones. */
	uint64_t blocks, requests, bytes;
};

static bool see_request(const struct direct_request *request, uint16_t index, void *data)
{
	struct walk *walk = data;
	struct queue_look *to = &walk->qp->look;
	uint16_t age = walk->qp->posted - index;

	if (age == request->blocks)
		to->last_opcode = request->opcode;
	if (to->target.qp_num < 0)
		to->target = request->target;
	if (age <= walk->fresh) {
		walk->blocks += request->blocks;
		walk->requests++;
		walk->bytes += MAX(request->length, 0);
	}
	to->count += age < walk->open;
	if (age < walk->open && request->is_signalled) {
		to->unfinished++;
		to->opcode = request->opcode;
		to->length = request->length;
		to->target = request->opcode < 0 ? to->target : request->target;
	}
	return true;
}

static void read_sends(const struct target *target, struct state *s, const struct state *cq)
{
	const struct direct_ring *ring = &s->queue->ring;
	int32_t done =
		GPOINTER_TO_INT(g_hash_table_lookup(cq->latest, GUINT_TO_POINTER(ring->number))) -
		1;
	struct walk walk = { s, done < 0 ? ring->count + 1 : (uint16_t)(s->posted - done),
			     s->was_walked ? (uint16_t)(s->posted - s->walked) : 0 };
	bool is_known = done >= 0 || cq->is_whole;

	if (s->was_walked && !walk.fresh && (done == s->done || done < 0) &&
	    (is_known || s->look.unfinished <= 0))
		return;
	/* The doorbell is read first, so a completion may be ahead of it. */
	if (done >= 0 && walk.open > ring->count + DIRECT_MOST_BLOCKS)
		walk.open = 0;
	s->look = (struct queue_look){ .opcode = RDMA_ABSENT,
				       .length = RDMA_ABSENT,
				       .last_opcode = RDMA_ABSENT,
				       .target = DIRECT_NO_TARGET,
				       .requests = s->look.requests,
				       .bytes = s->look.bytes };
	direct_walk_back(target, ring, s->posted,
			 MIN(MAX(MAX(walk.open, walk.fresh), DIRECT_MOST_BLOCKS), MOST_WALKED),
			 see_request, &walk);
	/* Its completions have been lapped, so those that it asked for may have come. */
	if (!is_known && s->look.unfinished) {
		s->look.unfinished = RDMA_ABSENT;
		s->look.count = 0;
	}
	if (walk.blocks) {
		s->look.requests += walk.requests * walk.fresh / walk.blocks;
		s->look.bytes += walk.bytes * walk.fresh / walk.blocks;
	}
	/* Requests that queue up behind an unfinished one are no progress. */
	s->look.mark = s->look.unfinished > 0 ? (uint64_t)(done + 2) << 16 : s->posted;
	s->walked = s->posted;
	s->done = done;
	s->was_walked = true;
}

static void read_doorbell(const struct target *target, struct state *s)
{
	uint32_t posted = 0;

	/* A DCT has no send queue. */
	s->is_read = !s->queue->ring.count ||
		     direct_doorbell(MEMORY_OF(target), &s->queue->ring, &posted);
	s->posted = posted;
}

static void read_qp(const struct target *target, struct state *s)
{
	const struct state *cq = state_of(s->queue->send_cq);

	if (!s->queue->ring.count)
		s->look = (struct queue_look){ .last_opcode = RDMA_ABSENT,
					       .target = DIRECT_NO_TARGET };
	else if (cq && cq->is_read && cq->latest)
		read_sends(target, s, cq);
	else
		s->is_read = false;
}

/* Returns the states of these objects, and forgets the others. */
static GPtrArray *update_states(struct refresh *r)
{
	g_autoptr(GHashTable) before = states;
	GPtrArray *readable = g_ptr_array_new();

	states = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, state_free);
	for (guint i = 0; i < r->objects->queues->len; i++) {
		const struct live_queue *queue =
			&g_array_index(r->objects->queues, struct live_queue, i);
		struct state *s = NULL;

		if (!queue->is_direct || queue->kind == LIVE_SRQ || state_of(queue->id))
			continue;
		if (!before || !g_hash_table_steal_extended(before, &queue->id, NULL, (void **)&s))
			s = g_new0(struct state, 1);
		s->id = queue->id;
		s->queue = queue;
		g_hash_table_insert(states, &s->id, s);
		check_once(r, s);
		if (!s->obstacle)
			g_ptr_array_add(readable, s);
	}
	return readable;
}

void direct_refresh(const struct target *target, const struct live_objects *objects, FILE *capture)
{
	g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
	struct refresh r = { target, objects, capture, .wanted = wanted };
	g_autoptr(GPtrArray) all = update_states(&r);
	struct state **each = (struct state **)all->pdata;

	for (guint i = 0; i < all->len; i++)
		if (each[i]->queue->kind == LIVE_QP)
			read_doorbell(target, each[i]);
	for (guint i = 0; i < all->len; i++)
		if (each[i]->queue->kind == LIVE_CQ)
			read_cq(&r, each[i]);
	for (guint i = 0; i < all->len; i++)
		if (each[i]->queue->kind == LIVE_QP && each[i]->is_read)
			read_qp(target, each[i]);
	if (g_hash_table_size(wanted))
		memory_search(target, g_get_monotonic_time() + SEARCH_US, see_words, &r);
	for (guint i = 0; i < all->len; i++)
		if (each[i]->queue->kind == LIVE_CQ && each[i]->is_read)
			count_unpolled(target, each[i]);
	g_clear_pointer(&r.mappings, g_array_unref);
}

const char *direct_obstacle(const struct live_queue *queue)
{
	const struct state *s = state_of(queue->id), *cq = state_of(queue->send_cq);

	if (s && s->is_read)
		return "it does not tell the device";
	return (s ? s->obstacle : NULL)		  ?:
		       (cq ? cq->obstacle : NULL) ?:
						    "its ring is not understood";
}

static bool last_look(const struct target *target, const struct live_queue *queue, bool details,
		      struct queue_look *to)
{
	const struct state *s = state_of(queue->id);

	if (!s || !s->is_read)
		return false;
	*to = s->look;
	return true;
}

static bool own_ring(const struct target *target, const struct live_queue *queue,
		     unsigned int index, struct direct_ring *to)
{
	const struct state *s = state_of(queue->id);

	*to = queue->ring;
	return !index && s && !s->obstacle;
}

const struct queue_reader direct_queues = { last_look, last_look, .ring = own_ring };
