// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "buffers.h"
#include "tables.h"

/* An answer can overtake the acknowledgement of its request, but hardly by this much. */
#define UNFINISHED_PROOF (10 * MILLISECOND)
/* These bound the memory. */
#define DIGESTS_KEPT (1 << 25)
#define SUSPECTS_KEPT (1 << 17)
#define LOSSES_PER_KEY 64

/* One direction of a connection. 0 stands for a digest that is not known. */
struct digests {
	uint32_t key_id;
	int64_t first;
	GArray *values;
};

struct buffers {
	/* By connection and direction; by process and number; by rkey; by loss and connection. */
	GHashTable *digests, *sites, *losses, *accesses;
	size_t digest_count;
	/* Of struct misuse, each with a count of 1 until the end. */
	GPtrArray *suspects;
	GPtrArray *events;
	GHashTable *by_event;
};

static void free_digests(void *data)
{
	g_array_unref(AS(digests, data)->values);
	g_free(data);
}

static void free_misuse(void *data)
{
	struct misuse *misuse = data;
	const struct event *events[] = { misuse->event, misuse->site,	      misuse->other_site,
					 misuse->loss,	misuse->registration, misuse->last };

	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		event_drop(events[i]);
	g_free(misuse);
}

static struct buffers *buffers_of(struct model *model)
{
	if (!model->buffers) {
		model->buffers = g_new(struct buffers, 1);
		*model->buffers = (struct buffers){
			.digests = pair_table_new(free_digests),
			.sites = pair_table_new(drop_event),
			.losses = pair_table_new((GDestroyNotify)g_ptr_array_unref),
			.accesses = pair_table_new(NULL),
			.suspects = g_ptr_array_new_with_free_func(free_misuse),
			.events = g_ptr_array_new(),
			.by_event = g_hash_table_new(NULL, NULL),
		};
	}
	return model->buffers;
}

void buffers_free(struct buffers *buffers)
{
	if (!buffers)
		return;
	g_hash_table_unref(buffers->digests);
	g_hash_table_unref(buffers->sites);
	g_hash_table_unref(buffers->losses);
	g_hash_table_unref(buffers->accesses);
	g_hash_table_unref(buffers->by_event);
	g_ptr_array_unref(buffers->suspects);
	g_ptr_array_unref(buffers->events);
	g_free(buffers);
}

static const struct connection *connection_in(const struct model *model, const struct event *event)
{
	const struct qp *qp = model_object(model, NUMBER(event, qp), OBJECT_QP);

	return qp ? qp->connection : NULL;
}

static void add_digest(struct model *model, const struct event *event, enum direction direction)
{
	/* Both kinds have the same fields. */
	const struct rdma_core_verbs_sent_digest *e = VERBS(event, sent_digest);
	uintptr_t connection = (uintptr_t)connection_in(model, event);
	struct buffers *buffers = buffers_of(model);
	struct digests *digests = pair_lookup(buffers->digests, connection, direction);
	uint64_t index;

	if (!connection || e->message < 0)
		return;
	if (!digests) {
		digests = g_new(struct digests, 1);
		*digests = (struct digests){ e->key_id, e->message,
					     g_array_new(FALSE, TRUE, sizeof(uint32_t)) };
		pair_insert(buffers->digests, connection, direction, digests);
	}
	index = e->message - digests->first;
	if (index >= digests->values->len) {
		if (index - digests->values->len >= DIGESTS_KEPT - buffers->digest_count)
			return;
		buffers->digest_count += index + 1 - digests->values->len;
		g_array_set_size(digests->values, index + 1);
	}
	g_array_index(digests->values, uint32_t, index) = e->digest;
}

static const struct event *site_numbered(struct model *model, const struct event *event,
					 int64_t number)
{
	return event_keep(
		pair_lookup(buffers_of(model)->sites, event_process(model, event)->index, number));
}

static struct misuse *suspect(struct model *model, const struct event *event, enum proof proof)
{
	GPtrArray *suspects = buffers_of(model)->suspects;
	/* A healthy program may give a great many that need the peer's word. They get only half. */
	bool may_be_harmless = !proof && event->type->level > RDMA_LEVEL_INFO &&
			       !event_is(event, EV(remote_access));
	struct misuse *misuse;

	if (suspects->len >= (may_be_harmless ? SUSPECTS_KEPT : 2 * SUSPECTS_KEPT))
		return NULL;
	misuse = g_new(struct misuse, 1);
	*misuse = (struct misuse){
		.event = event_keep(event),
		.count = 1,
		.proof = proof,
		.connection = connection_in(model, event),
		.site = site_numbered(model, event, NUMBER(event, site)),
		.other_site = site_numbered(model, event, NUMBER(event, other_site)),
	};
	g_ptr_array_add(suspects, misuse);
	return misuse;
}

static void changed(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_buffer_changed *e = VERBS(event, buffer_changed);

	if (!e->answered && e->unfinished_ns > UNFINISHED_PROOF)
		suspect(model, event, PROOF_UNFINISHED);
	else if (!e->answered || e->message >= 0)
		suspect(model, event, PROOF_NONE);
}

/* A program that does not ask for a read's completion may watch the memory itself. */
static void shared(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_buffer_shared *e = VERBS(event, buffer_shared);

	if (e->opcode == IBV_WR_RDMA_READ && e->overwritten && e->signaled)
		suspect(model, event, PROOF_OVERWRITTEN);
	else if (e->overwritten || e->message >= 0)
		suspect(model, event, PROOF_NONE);
}

/* Its region's terms, or NULL if that has ended or been registered anew since. */
static const struct grant *grant_with(const struct model *model, const struct event *loss)
{
	struct memory *mr = model_object(model, NUMBER(loss, mr), OBJECT_MR);
	const struct grant *grant = mr ? g_queue_peek_head(&mr->grants) : NULL;

	if (!grant || !grant->begun || grant->ended || object_end(model, &mr->object))
		return NULL;
	return grant->begun->type->is_live || grant->begun->time <= loss->time ? grant : NULL;
}

static bool is_same_loss(const struct event *a, const struct event *b)
{
	return NUMBER(a, mr) == NUMBER(b, mr) && NUMBER(a, loss) == NUMBER(b, loss);
}

/* For pages_lost and pages_restored. */
static void update_losses(struct model *model, const struct event *event)
{
	GHashTable *table = buffers_of(model)->losses;
	GPtrArray *losses = pair_lookup(table, NUMBER(event, rkey), 0);

	if (!losses)
		pair_insert(table, NUMBER(event, rkey), 0, losses = event_array_new());
	for (guint i = losses->len; i--;)
		if (is_same_loss(losses->pdata[i], event) || !grant_with(model, losses->pdata[i]))
			g_ptr_array_remove_index(losses, i);
	if (losses->len == LOSSES_PER_KEY)
		g_ptr_array_remove_index(losses, 0);
	if (event_is(event, EV(pages_lost)))
		g_ptr_array_add(losses, (void *)event_keep(event));
}

static struct misuse *suspect_loss(struct model *model, const struct event *event,
				   const struct event *loss)
{
	const struct grant *grant = loss ? grant_with(model, loss) : NULL;
	struct misuse *misuse = suspect(model, event, PROOF_NONE);

	if (misuse) {
		misuse->loss = event_keep(loss);
		misuse->registration = event_keep(grant ? grant->owner->made : NULL);
	}
	return misuse;
}

static void used_own(struct model *model, const struct event *event)
{
	const GPtrArray *losses = pair_lookup(buffers_of(model)->losses, NUMBER(event, rkey), 0);
	const struct event *loss = NULL;

	for (guint i = 0; losses && i < losses->len; i++)
		if (is_same_loss(losses->pdata[i], event))
			loss = losses->pdata[i];
	suspect_loss(model, event, loss);
}

int64_t access_begun(const struct event *access)
{
	int64_t begun;

	if (__builtin_add_overflow(access->source->host->origin, NUMBER(access, begun_ns), &begun))
		return 0;
	return CLAMP(begun, 0, access->time);
}

/* Whose key it is becomes known only with the join, so each region that has it is a suspect. */
static void used_peers(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_remote_access *e = VERBS(event, remote_access);
	const GPtrArray *losses = pair_lookup(buffers_of(model)->losses, e->rkey, 0);

	for (guint i = 0; losses && i < losses->len; i++) {
		const struct event *loss = losses->pdata[i];
		const struct rdma_core_verbs_pages_lost *lost = VERBS(loss, pages_lost);
		uintptr_t connection = (uintptr_t)connection_in(model, event);
		uint64_t ahead = (uint64_t)e->remote_addr - lost->iova;
		struct misuse *misuse;

		if ((ahead >= (uint64_t)lost->length && -ahead >= (uint64_t)e->length) ||
		    !grant_with(model, loss) ||
		    (same_clock(loss, event) && access_begun(event) <= loss->time))
			continue;
		misuse = pair_lookup(model->buffers->accesses, (uintptr_t)loss, connection);
		if (misuse) {
			misuse->count++;
		} else if ((misuse = suspect_loss(model, event, loss))) {
			pair_insert(model->buffers->accesses, (uintptr_t)loss, connection, misuse);
		} else {
			return;
		}
		event_replace(&misuse->last, event);
	}
}

bool buffers_feed(struct model *model, const struct event *event)
{
	switch (event->type->id) {
	case EV(check_site):
		pair_insert(buffers_of(model)->sites, event_process(model, event)->index,
			    NUMBER(event, site), (void *)event_keep(event));
		return true;
	case EV(sent_digest):
	case EV(received_digest):
		add_digest(model, event, event_is(event, EV(sent_digest)) ? SEND : RECV);
		return true;
	case EV(buffer_changed):
		changed(model, event);
		return true;
	case EV(buffer_shared):
		shared(model, event);
		return true;
	case EV(pages_lost):
	case EV(pages_restored):
		update_losses(model, event);
		return true;
	case EV(stale_request):
		used_own(model, event);
		return true;
	case EV(remote_access):
		used_peers(model, event);
		return true;
	case EV(check_limited):
		suspect(model, event, PROOF_NONE);
		return true;
	default:
		return false;
	}
}

static uint32_t digest_at(const struct digests *digests, int64_t message)
{
	uint64_t index = (uint64_t)message - digests->first;

	return index < digests->values->len ? g_array_index(digests->values, uint32_t, index) : 0;
}

/* Returns false unless both ends of the message's way have told what it held. */
static bool compare_ends(const struct buffers *buffers, const struct misuse *misuse,
			 enum direction ours, uint32_t digest[2])
{
	const struct connection *c = misuse->connection;
	int64_t message = NUMBER(misuse->event, message);
	const struct digests *ends[2];

	if (!c || !c->peer || message < 0)
		return false;
	ends[ours] = pair_lookup(buffers->digests, (uintptr_t)c, ours);
	ends[!ours] = pair_lookup(buffers->digests, (uintptr_t)c->peer, !ours);
	if (!ends[SEND] || !ends[RECV] || ends[SEND]->key_id != ends[RECV]->key_id)
		return false;
	digest[SEND] = digest_at(ends[SEND], message);
	digest[RECV] = digest_at(ends[RECV], message);
	return digest[SEND] && digest[RECV];
}

/* Returns false if it was harmless, or no misuse at all. */
static bool weigh(struct model *model, struct misuse *misuse)
{
	const struct event *event = misuse->event;
	const struct connection *c = misuse->connection;
	uint32_t digest[2];

	switch (event->type->id) {
	case EV(buffer_changed):
		if (!compare_ends(model->buffers, misuse, SEND, digest))
			return !NUMBER(event, answered);
		if (digest[SEND] == digest[RECV])
			return false;
		/* A receiver that watches its memory may answer, and change it, before it polls. */
		if (NUMBER(event, answered) && digest[RECV] != NUMBER(event, digest))
			return false;
		misuse->proof = PROOF_WRONG_BYTES;
		return true;
	case EV(buffer_shared):
		if (!compare_ends(model->buffers, misuse, RECV, digest))
			return NUMBER(event, overwritten);
		misuse->proof = PROOF_WRONG_BYTES;
		return digest[SEND] != digest[RECV];
	case EV(remote_access):
		return c && c->peer &&
		       c->peer->qp->object.process == event_process(model, misuse->loss) &&
		       (!misuse->registration ||
			g_str_equal(c->peer->qp->device, TEXT(misuse->registration, dev)));
	default:
		return true;
	}
}

/* Without proof there is only a note, so one is enough for each process. */
static uint64_t likeness(const struct misuse *misuse)
{
	const struct event *event = misuse->event;
	uint32_t place = misuse->proof || misuse->loss ? NUMBER(event, site) : 0;

	return (uint64_t)place << 32 | (uint32_t)event->type->id << 1 | !!misuse->proof;
}

void buffers_finish(struct model *model)
{
	struct buffers *buffers = model->buffers;
	g_autoptr(GHashTable) firsts = pair_table_new(NULL);

	for (guint i = 0; buffers && i < buffers->suspects->len; i++) {
		struct misuse *misuse = buffers->suspects->pdata[i], *first;
		unsigned int process = event_process(model, misuse->event)->index;

		if (!weigh(model, misuse) ||
		    g_hash_table_contains(buffers->by_event, misuse->event))
			continue;
		first = pair_lookup(firsts, process, likeness(misuse));
		if (first) {
			first->count += misuse->count;
			continue;
		}
		pair_insert(firsts, process, likeness(misuse), misuse);
		g_ptr_array_add(buffers->events, (void *)misuse->event);
		g_hash_table_insert(buffers->by_event, (void *)misuse->event, misuse);
	}
}

const GPtrArray *misuse_events(const struct model *model)
{
	return model->buffers ? model->buffers->events : NULL;
}

const struct misuse *misuse_of(const struct model *model, const struct event *event)
{
	return g_hash_table_lookup(model->buffers->by_event, event);
}
