// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "accesses.h"
#include "model/attempts.h"

/* How many of a key's earlier holders are looked at. */
#define EARLIER_GRANTS 64
/* Some kernels give rkey 0 to every region without remote access, so many hold it at once. */
#define EARLIER_GRANTS_WITH_0 4096

enum merit {
	HAS_KEY = 1,
	NOT_ENDED = 2,
	HOLDS_ADDRESS = 4,
	BEST_MERIT = 7,
};

struct grant_search {
	const struct send_trouble *t;
	const struct access *a;
	const struct connection *holder;
	bool by_rkey;
	const struct grant *best;
	int best_merit;
};

/* Whether the event, on the key's host, is known to be later than the poster's event. */
static bool came_after(const struct grant_search *s, const struct event *event,
		       const struct event *posters)
{
	const struct event *end = end_of(s->t->q, s->holder);

	if (same_clock(event, posters))
		return event->time > posters->time;
	/* earliest_time() relies on two ends that named each other, which SRD's do not. */
	return known_before(end, event) ||
	       (has_one_peer(s->a->poster) &&
		earliest_time(s->t->q, s->a->poster, s->holder, event) > posters->time);
}

/* The index of the first grant that was not yet seen when the request was posted. */
static guint first_after_post(const struct grant_search *s, const GPtrArray *grants)
{
	guint low = 0, high = grants->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;
		const struct grant *grant = grants->pdata[middle];

		if (came_after(s, grant->begun ?: grant->ended, s->a->request->post))
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static void consider(struct grant_search *s, const struct grant *grant)
{
	const struct qp *qp = s->holder->qp;
	const struct access *a = s->a;
	int merit = HAS_KEY | NOT_ENDED * !known_before(grant->ended, a->request->post) |
		    HOLDS_ADDRESS * grant_holds(grant, a->addr);

	if (merit <= s->best_merit || (s->by_rkey ? grant->rkey : grant->lkey) != a->key ||
	    (!a->key && !(merit & HOLDS_ADDRESS)) ||
	    attempts_apart(grant->owner->process, qp->object.process) ||
	    !g_str_equal(TEXT(grant->begun ?: grant->ended, dev), qp->device))
		return;
	s->best = grant;
	s->best_merit = merit;
}

/* Among equals, the latest before the post wins. */
static void search_grants(struct grant_search *s, const GPtrArray *grants)
{
	guint most = s->a->key ? EARLIER_GRANTS : EARLIER_GRANTS_WITH_0;
	guint after = first_after_post(s, grants);
	const struct event *failure = s->t->completion;

	for (guint i = after; i && after - i < most && s->best_merit < BEST_MERIT; i--)
		consider(s, grants->pdata[i - 1]);
	for (guint i = after; i < grants->len && i - after < most && s->best_merit < BEST_MERIT;
	     i++) {
		const struct grant *grant = grants->pdata[i];

		/*
		 * One whose beginning is not in the trace may be older than the post. And a
		 * window's next key is known, and may be used, before it is bound.
		 */
		if (!grant->begun || grant->begun->type->is_live ||
		    (!s->best && known_before(grant->begun, failure)))
			consider(s, grant);
		else if (s->a->key)
			break;
	}
}

const struct grant *find_grant(const struct send_trouble *t, const struct access *a,
			       const struct connection *holder, bool by_rkey)
{
	struct grant_search search = { t, a, holder, by_rkey };

	/* Another process may have the key now, but the holder's own region says more. */
	search_grants(&search, indexed(t->q, GRANTS_OF_PROCESS, a->key, owner_of(holder)->index));
	if (!search.best)
		search_grants(&search, indexed(t->q, GRANTS_ON_DEVICE, a->key,
					       (uintptr_t)host_device_of(t->q->model, holder)));
	return search.best;
}

uint32_t remote_needs(int32_t opcode)
{
	switch (opcode) {
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_WRITE_WITH_IMM:
	case IBV_WR_ATOMIC_WRITE:
		return IBV_ACCESS_REMOTE_WRITE;
	case IBV_WR_RDMA_READ:
		return IBV_ACCESS_REMOTE_READ;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		return IBV_ACCESS_REMOTE_ATOMIC;
	default:
		return 0;
	}
}

static void add_access(struct send_trouble *t, struct access access)
{
	access.grant = find_grant(t, &access, access.holder, access.remote);
	g_array_append_val(t->accesses, access);
}

static void add_local(struct send_trouble *t, const struct connection *connection,
		      const struct request *request)
{
	const struct event *post = request->post;
	const struct field *keys = LIST(post, sge_lkey), *addrs = LIST(post, sge_addr);
	const struct field *lengths = LIST(post, sge_length);
	bool receive = request->opcode == RDMA_ABSENT;
	bool writes = receive || remote_needs(request->opcode) & ~IBV_ACCESS_REMOTE_WRITE;
	const struct qp *qp = connection->qp;

	if (NUMBER(post, local_length) > 0)
		add_access(t, (struct access){ connection, connection, request, &qp->object,
					       .key = NUMBER(post, lkey),
					       .needs = writes ? IBV_ACCESS_LOCAL_WRITE : 0,
					       .addr = NUMBER(post, local_addr),
					       .length = NUMBER(post, local_length) });
	if (!keys || field_is_absent(post, addrs) || field_is_absent(post, lengths))
		return;
	for (size_t i = 0; i < field_list_length(post, keys); i++) {
		struct access access = {
			connection,
			connection,
			request,
			.user = receive && qp->srq ? &qp->srq->object : &qp->object,
			.key = field_list_entry(post, keys, i),
			.needs = writes ? IBV_ACCESS_LOCAL_WRITE : 0,
			.addr = field_list_entry(post, addrs, i),
			.length = field_list_entry(post, lengths, i),
		};

		if (access.length)
			add_access(t, access);
	}
}

static void add_remote(struct send_trouble *t, const struct request *request)
{
	const struct connection *peer = t->peer;
	uint32_t needs = remote_needs(request->opcode);
	struct access access = {
		t->sender,
		peer,
		request,
		.remote = true,
		.key = NUMBER(request->post, rkey),
		.needs = needs,
		.addr = NUMBER(request->post, remote_addr),
		.length = needs == IBV_ACCESS_REMOTE_ATOMIC ? sizeof(uint64_t) : request->length,
	};

	/* An access of no bytes needs no key. */
	if (!peer || !needs || request->length < 0 || !access.length)
		return;
	/* On SRD one status is about the key, and a QP that had ended did not give it. */
	if (!t->sender->peer && (status_of(t->completion) != IBV_WC_REM_ACCESS_ERR ||
				 known_before(end_of(t->q, peer), request->post)))
		return;
	access.user = &peer->qp->object;
	add_access(t, access);
}

/* The event that describes a request to bind a window is written beside its post. */
static const struct event *binding_of(const struct send_trouble *t, const struct event *post)
{
	const struct object *qp = &t->sender->qp->object;
	const GPtrArray *grants =
		indexed(t->q, GRANTS_OF_PROCESS, NUMBER(post, rkey), qp->process->index);
	struct indexes near = items_near(grants, grant_time, post->time, 2);
	const struct event *nearest = NULL;

	for (guint i = near.begin; i < near.end; i++) {
		const struct event *bind = AS(grant, grants->pdata[i])->begun;

		if (NUMBER(bind, qp) == qp->id &&
		    (!nearest || ABS(bind->time - post->time) < ABS(nearest->time - post->time)))
			nearest = bind;
	}
	return nearest;
}

static void add_binding(struct send_trouble *t, const struct request *request)
{
	const struct event *bind =
		request->opcode == IBV_WR_BIND_MW ? binding_of(t, request->post) : NULL;
	const struct memory *mr = model_object(t->q->model, NUMBER(bind, mr), OBJECT_MR);
	const GList *grant = mr ? mr->grants.head : NULL;

	if (!grant)
		return;
	/* The region may have been registered afresh since. */
	while (grant->next && known_before(bind, AS(grant, grant->data)->begun))
		grant = grant->next;
	add_access(t, (struct access){
			      t->sender,
			      t->sender,
			      request,
			      &t->sender->qp->object,
			      .key = AS(grant, grant->data)->lkey,
			      .needs = IBV_ACCESS_MW_BIND,
			      .addr = NUMBER(bind, addr),
			      .length = NUMBER(bind, length),
		      });
}

static void add_delivery(struct send_trouble *t, struct delivery delivery)
{
	g_array_append_val(t->deliveries, delivery);
	if (delivery.receive)
		add_local(t, delivery.receiver, delivery.receive);
}

static void add_receive_of(struct send_trouble *t, const struct request *message)
{
	const struct connection *peer = t->sender->peer;
	const struct request *receive;

	if (!peer || !takes_a_receive(message->opcode) ||
	    message->opcode == IBV_WR_RDMA_WRITE_WITH_IMM ||
	    nth_request(t->sender, SEND, message->ordinal) != message)
		return;
	receive =
		peer->qp->srq ? &peer->qp->srq->unused : nth_request(peer, RECV, message->ordinal);
	/* Which receive of an SRQ a message took shows only in the receive's completion. */
	if (!receive || !receive->post ||
	    (peer->qp->srq && (!t->completion || peer->failed[RECV].completion)))
		return;
	add_delivery(t, (struct delivery){ peer, receive, message->post });
}

static const struct event *message_for(const struct send_trouble *t,
				       const struct connection *receiver)
{
	const struct connection *sender = receiver->peer;
	const struct request *message;

	if (!sender)
		return g_hash_table_lookup(t->q->largest_datagrams, receiver);
	if (sender->qp->type == IBV_QPT_UC)
		return sender->largest_send;
	message = nth_request(sender, SEND, receiver->received) ?: failed_request(sender, SEND);
	return message && takes_a_receive(message->opcode) ? message->post : NULL;
}

void gather_accesses(struct send_trouble *t)
{
	t->accesses = g_array_new(false, false, sizeof(struct access));
	t->deliveries = g_array_new(false, false, sizeof(struct delivery));
	if (t->receiver)
		add_delivery(t, (struct delivery){ t->receiver, failed_request(t->receiver, RECV),
						   message_for(t, t->receiver) });
	for (unsigned int i = 0; i < t->count; i++) {
		if (t->trigger & (ON_LOCAL_ERROR | ON_STALL)) {
			add_local(t, t->sender, &t->suspects[i]);
			add_binding(t, &t->suspects[i]);
		}
		if (t->trigger & ON_ACCESS & ~ON_LOCAL_ERROR) {
			add_remote(t, &t->suspects[i]);
			add_receive_of(t, &t->suspects[i]);
		}
	}
}
