// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "accesses.h"
#include "model/attempts.h"

/* Keys are reused, and some kernels give rkey 0 to every region without remote access. */
const struct grant *find_grant(const struct trouble *t, const struct access *a,
			       const struct connection *holder, bool by_rkey)
{
	const GPtrArray *grants = indexed(t->q, GRANTS_WITH_KEY, a->key, 0);
	const struct grant *best = NULL;
	int best_score = 0;

	for (guint i = 0; i < grants->len; i++) {
		const struct grant *grant = grants->pdata[i];
		const struct event *event = grant->begun ?: grant->ended;
		int score = 1 + 2 * !known_before(grant->ended, a->request->post) +
			    4 * grant_holds(grant, a->addr) +
			    8 * (grant->owner->process == holder->qp->object.process);

		if ((by_rkey ? grant->rkey : grant->lkey) != a->key ||
		    event->source->host != holder->qp->object.source->host ||
		    attempts_apart(grant->owner->process, holder->qp->object.process) ||
		    !g_str_equal(TEXT(event, dev), holder->qp->device) ||
		    (!a->key && !grant_holds(grant, a->addr)))
			continue;
		if (grant->begun && !grant->begun->type->is_live &&
		    known_before(t->completion, grant->begun))
			continue;
		if (score >= best_score) {
			best = grant;
			best_score = score;
		}
	}
	return best;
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

static void add_access(struct trouble *t, struct access access)
{
	access.grant = find_grant(t, &access, access.holder, access.remote);
	g_array_append_val(t->accesses, access);
}

static void add_local(struct trouble *t, const struct connection *connection,
		      const struct request *request)
{
	const struct event *post = request->post;
	const struct field *keys = LIST(post, sge_lkey), *addrs = LIST(post, sge_addr);
	const struct field *lengths = LIST(post, sge_length);
	bool receive = request->opcode == RDMA_ABSENT;
	bool writes = receive || remote_needs(request->opcode) & ~IBV_ACCESS_REMOTE_WRITE;
	const struct qp *qp = connection->qp;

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

static void add_remote(struct trouble *t, const struct request *request)
{
	const struct connection *peer = t->sender->peer;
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
	access.user = &peer->qp->object;
	add_access(t, access);
}

static void add_binding(struct trouble *t, const struct request *request)
{
	const GPtrArray *grants = indexed(t->q, GRANTS_WITH_KEY, NUMBER(request->post, rkey), 0);

	for (guint i = 0; request->opcode == IBV_WR_BIND_MW && i < grants->len; i++) {
		const struct event *bind = AS(grant, grants->pdata[i])->begun;
		const struct memory *mr = model_object(t->q->model, NUMBER(bind, mr), OBJECT_MR);

		if (!mr || !mr->grants.length || NUMBER(bind, qp) != t->sender->qp->object.id)
			continue;
		add_access(t, (struct access){
				      t->sender,
				      t->sender,
				      request,
				      &t->sender->qp->object,
				      .key = AS(grant, mr->grants.head->data)->lkey,
				      .needs = IBV_ACCESS_MW_BIND,
				      .addr = NUMBER(bind, addr),
				      .length = NUMBER(bind, length),
			      });
		return;
	}
}

static void add_delivery(struct trouble *t, struct delivery delivery)
{
	g_array_append_val(t->deliveries, delivery);
	if (delivery.receive)
		add_local(t, delivery.receiver, delivery.receive);
}

static void add_receive_of(struct trouble *t, const struct request *message)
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

static const struct event *message_for(const struct trouble *t, const struct connection *receiver)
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

void gather_accesses(struct trouble *t)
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
