// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Why a memory access was refused: local-range, remote-range, stale-key, access-flags, wrong-pd. */
#include <string.h>

#include "families.h"

/* One stretch of memory that a request names by a key. */
struct access {
	struct trouble *t;
	const struct connection *poster, *holder;
	const struct request *request;
	/* The QP or SRQ whose protection domain the region must be in. */
	const struct object *user;
	bool remote;
	uint32_t key, needs;
	uint64_t addr, length;
	/* "QP 17's write, wr_id 9," and "rkey 0x3a1". */
	const char *subject, *key_name;
};

static void index_grant(struct inquiry *q, int64_t key, struct grant *grant)
{
	if (!g_hash_table_contains(q->grants, GUINT_TO_POINTER(key)))
		g_hash_table_insert(q->grants, GUINT_TO_POINTER(key), g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(q->grants, GUINT_TO_POINTER(key)), grant);
}

void index_grants(struct inquiry *q)
{
	for (guint i = 0; i < q->objects->len; i++) {
		const struct memory *memory = q->objects->pdata[i];

		if (memory->object.kind != OBJECT_MR && memory->object.kind != OBJECT_MW)
			continue;
		for (const GList *item = memory->grants.tail; item; item = item->prev) {
			struct grant *grant = item->data;

			index_grant(q, grant->rkey, grant);
			if (grant->lkey != grant->rkey && grant->lkey != RDMA_ABSENT)
				index_grant(q, grant->lkey, grant);
		}
	}
}

static bool holds(const struct grant *grant, uint64_t addr)
{
	return grant->length >= 0 && addr - grant->start < (uint64_t)grant->length;
}

static bool ended_before_post(const struct access *a, const struct grant *grant)
{
	return known_before(grant->ended, a->request->post);
}

/* Keys are reused, and some kernels give rkey 0 to every region without remote access. */
static const struct grant *find_grant(const struct access *a, const struct connection *holder,
				      bool by_rkey)
{
	const GPtrArray *grants = g_hash_table_lookup(a->t->q->grants, GUINT_TO_POINTER(a->key));
	const struct grant *best = NULL;
	int best_score = 0;

	for (guint i = 0; grants && i < grants->len; i++) {
		const struct grant *grant = grants->pdata[i];
		const struct event *event = grant->begun ?: grant->ended;
		int score = 1 + 2 * !ended_before_post(a, grant) + 4 * holds(grant, a->addr) +
			    8 * (grant->owner->process == holder->qp->object.process);

		if ((by_rkey ? grant->rkey : grant->lkey) != a->key ||
		    event->source->host != holder->qp->object.source->host ||
		    strcmp(TEXT(event, dev), holder->qp->device) != 0 ||
		    (!a->key && !holds(grant, a->addr)))
			continue;
		if (grant->begun && !grant->begun->type->is_live &&
		    known_before(a->t->completion, grant->begun))
			continue;
		if (score >= best_score) {
			best = grant;
			best_score = score;
		}
	}
	return best;
}

static const char *grant_name(const struct access *a, const struct grant *grant)
{
	return say(a->t->q, "the %s with %s", grant->owner->kind == OBJECT_MW ? "window" : "region",
		   a->key_name);
}

/* "process 812 registered" */
static const char *granted_by(const struct access *a, const struct grant *grant)
{
	return say(a->t->q, "%s %s", process_name(a->t->q, grant->owner->process),
		   grant->owner->kind == OBJECT_MW ? "bound" : "registered");
}

static struct finding *blame(const struct access *a, enum cause cause, const struct grant *grant,
			     const char *predicate, const char *fix)
{
	struct inquiry *q = a->t->q;

	return cite(add_finding(q, cause, a->request->post, say(q, "%s %s", a->subject, predicate),
				fix),
		    grant ? grant->begun : NULL);
}

static struct finding *stale(const struct access *a, const struct grant *grant, const char *when)
{
	struct inquiry *q = a->t->q;
	const char *how = "invalidated";

	if (event_is(grant->ended, EV(dereg_mr)))
		how = "deregistered";
	else if (event_is(grant->ended, EV(rereg_mr)))
		how = "registered afresh";
	else if (event_is(grant->ended, EV(dealloc_mw)))
		how = "freed";
	else if (NUMBER(grant->ended, mw) != RDMA_ABSENT)
		how = "bound again";
	return cite(
		blame(a, STALE_KEY, grant,
		      say(q, "uses %s, which %s %s %s", grant_name(a, grant),
			  process_name(q, grant->owner->process), how, when),
		      "Keep the memory registered until every request that names it has completed, "
		      "and after registering it again use the new key, at both ends."),
		grant->ended);
}

static int64_t base_pd(const struct model *model, int64_t id)
{
	const struct object *pd = model_object(model, id, OBJECT_PD);
	int64_t base = pd ? NUMBER(pd->made, base_pd) : RDMA_ABSENT;

	return base > 0 ? base : id;
}

bool same_pd(const struct inquiry *q, int64_t a, int64_t b)
{
	return base_pd(q->model, a) == base_pd(q->model, b);
}

static struct finding *check_pd(const struct access *a, const struct grant *grant)
{
	struct inquiry *q = a->t->q;
	int64_t pd = NUMBER(a->user->made, pd);

	if (pd <= 0 || grant->pd <= 0)
		return NULL;
	if (same_pd(q, pd, grant->pd)) {
		rule_out(a->t, "a wrong protection domain");
		return NULL;
	}
	return cite(
		blame(a, WRONG_PD, grant,
		      say(q, "uses %s, which %s in another protection domain than that of %s",
			  grant_name(a, grant), granted_by(a, grant),
			  a->user->kind == OBJECT_QP ? qp_name(q, a->holder, a->poster) :
						       "the shared receive queue"),
		      "Register the memory in the protection domain of the QP that reaches it, or "
		      "use the key of the region that is in it."),
		a->user->made);
}

static const char *flag_name(uint32_t flag)
{
	switch (flag) {
	case IBV_ACCESS_LOCAL_WRITE:
		return "IBV_ACCESS_LOCAL_WRITE";
	case IBV_ACCESS_REMOTE_WRITE:
		return "IBV_ACCESS_REMOTE_WRITE";
	case IBV_ACCESS_REMOTE_READ:
		return "IBV_ACCESS_REMOTE_READ";
	case IBV_ACCESS_MW_BIND:
		return "IBV_ACCESS_MW_BIND";
	default:
		return "IBV_ACCESS_REMOTE_ATOMIC";
	}
}

static struct finding *check_flags(const struct access *a, const struct grant *grant)
{
	struct inquiry *q = a->t->q;

	if (grant->access == RDMA_ABSENT)
		return NULL;
	if (!a->needs || grant->access & a->needs) {
		rule_out(a->t, "missing access flags");
		return NULL;
	}
	return blame(a, ACCESS_FLAGS, grant,
		     say(q, "needs %s on %s, which %s without it", flag_name(a->needs),
			 grant_name(a, grant), granted_by(a, grant)),
		     say(q, "Add %s to the access flags of that %s.", flag_name(a->needs),
			 grant->owner->kind == OBJECT_MW ? "binding" : "registration"));
}

static struct finding *check_range(const struct access *a, const struct grant *grant)
{
	uint64_t offset = a->addr - grant->start, size = grant->length;
	struct inquiry *q = a->t->q;
	const char *where;

	if (grant->length < 0)
		return NULL;
	if (offset <= size && a->length <= size - offset) {
		rule_out(a->t, "an address out of range");
		return NULL;
	}
	if (offset <= size)
		where = say(q, "reaches %s past the end of",
			    counted(q, offset + a->length - size, "byte"));
	else if (a->addr < grant->start)
		where = say(q, "starts at %#" PRIx64 ", %s before the start of", a->addr,
			    counted(q, -offset, "byte"));
	else
		where = say(q, "starts at %#" PRIx64 ", %s past the end of", a->addr,
			    counted(q, offset - size, "byte"));
	return blame(
		a, a->remote ? REMOTE_RANGE : LOCAL_RANGE, grant,
		say(q, "%s %s, which %s with %s", where, grant_name(a, grant), granted_by(a, grant),
		    counted(q, size, "byte")),
		say(q,
		    "Keep the request within the %s from %#" PRIx64 ", or register all the "
		    "memory that it needs. Check that the address and the key belong together.",
		    counted(q, size, "byte"), grant->start));
}

/* All else is in order, so the key's end is the cause unless that came after the failure. */
static struct finding *check_ended(const struct access *a, const struct grant *grant)
{
	const struct event *failure = a->t->completion, *end = grant->ended;
	const struct connection *seen_by = failure == a->holder->failed[RECV].completion ?
						   a->holder :
					   a->t->sender ?:
							  a->poster;

	if (end && failure && earliest_time(seen_by, a->holder, end) <= failure->time &&
	    !known_before(a->holder->qp->object.freed, end))
		return stale(a, grant,
			     same_clock(end, a->request->post) ?
				     "while the request was in flight" :
				     "while the QP was still connected");
	rule_out(a->t, STALE_KEY_WORDS);
	return NULL;
}

/* A state dump lacks the key that a request gave to a type 2 window. */
static bool may_have_unseen_binding(const struct inquiry *q, const struct object *qp)
{
	for (guint i = 0; i < q->objects->len; i++) {
		const struct object *mw = q->objects->pdata[i];

		if (mw->kind == OBJECT_MW && mw->process == qp->process &&
		    NUMBER(mw->made, type) == IBV_MW_TYPE_2 &&
		    (!created_in_trace(mw) || !source_has_all(mw->source, EV(post_bind_mw))))
			return true;
	}
	return false;
}

static struct finding *check_unknown_key(const struct access *a)
{
	const struct grant *other = find_grant(a, a->holder, !a->remote);
	const struct object *qp = &a->holder->qp->object;
	struct inquiry *q = a->t->q;
	const char *hint = "";

	if (!a->t->completion)
		return NULL;
	if (other && a->remote && other->access != RDMA_ABSENT && !(other->access & a->needs))
		return check_flags(a, other);
	if (!qp->made || !source_has_all(qp->source, EV(reg_mr)) ||
	    (!created_in_trace(AS(object, object_device(q->model, qp)) ?: qp) &&
	     !qp->source->recorded[EV(live_mr)]))
		return NULL;
	if (a->remote && may_have_unseen_binding(q, qp))
		return NULL;

	if (other)
		hint = say(q, "; that is a region's %s", a->remote ? "lkey" : "rkey");
	else if (a->remote && (other = find_grant(a, a->poster, true)))
		hint = "; that is the key of the sender's own region";
	return blame(
		a, STALE_KEY, other,
		say(q, "uses %s, which no live region or window of %s has%s", a->key_name,
		    process_name(q, qp->process), hint),
		a->remote ?
			"Use the rkey that the peer's registration returned, and check how it "
			"is exchanged: its byte order, and whether it is the latest." :
			"Register the buffer, and put that region's lkey in the scatter entry.");
}

static struct finding *check_access(struct access *a)
{
	const struct grant *grant = find_grant(a, a->holder, a->remote);
	struct inquiry *q = a->t->q;

	a->subject = request_name(q, a->poster, a->request);
	a->key_name = say(q, "%s 0x%x", a->remote ? "rkey" : "lkey", a->key);
	if (!grant)
		return check_unknown_key(a);
	/* An invalidation is seen when it is posted or polled, which proves no order. */
	if (ended_before_post(a, grant) && (a->t->completion || grant->owner->kind == OBJECT_MR))
		return stale(a, grant, "before the request was posted");
	return check_pd(a, grant)	     ?:
		       check_flags(a, grant) ?:
		       check_range(a, grant) ?:
					       check_ended(a, grant);
}

static uint32_t remote_needs(int32_t opcode)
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

struct finding *check_local_memory(struct trouble *t, const struct connection *connection,
				   const struct request *request)
{
	const struct event *post = request->post;
	const struct field *keys = LIST(post, sge_lkey);
	const struct field *addrs = LIST(post, sge_addr);
	const struct field *lengths = LIST(post, sge_length);
	bool receive = request->opcode == RDMA_ABSENT;
	bool writes = receive || remote_needs(request->opcode) & ~IBV_ACCESS_REMOTE_WRITE;
	struct qp *qp = connection->qp;
	struct finding *finding = NULL;

	if (!keys || field_is_absent(post, addrs) || field_is_absent(post, lengths))
		return NULL;
	for (size_t i = 0; !finding && i < field_list_length(post, keys); i++) {
		struct access access = {
			t,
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
			finding = check_access(&access);
	}
	return finding;
}

static struct finding *check_qp_flags(struct trouble *t, const struct request *request,
				      uint32_t needs)
{
	const struct connection *peer = t->sender->peer;
	int64_t allowed = attributes(peer)->qp_access_flags;
	struct inquiry *q = t->q;

	if (allowed == RDMA_ABSENT || allowed & needs)
		return NULL;
	return cite(
		add_finding(
			q, ACCESS_FLAGS, request->post,
			say(q, "%s needs %s, which the qp_access_flags of its peer, %s, lack",
			    request_name(q, t->sender, request), flag_name(needs),
			    qp_name(q, peer, t->sender)),
			say(q,
			    "Add %s to qp_access_flags when the peer moves its QP to INIT. "
			    "librdmacm allows reads and atomics only if responder_resources is above 0.",
			    flag_name(needs))),
		peer->initialised);
}

struct finding *check_remote_memory(struct trouble *t, const struct request *request)
{
	const struct connection *peer = t->sender->peer;
	uint32_t needs = remote_needs(request->opcode);
	struct access access = {
		t,
		t->sender,
		peer,
		request,
		.remote = true,
		.key = NUMBER(request->post, rkey),
		.needs = needs,
		.addr = NUMBER(request->post, remote_addr),
		.length = needs == IBV_ACCESS_REMOTE_ATOMIC ? sizeof(uint64_t) : request->length,
	};

	if (!peer || !needs || request->length < 0)
		return NULL;
	access.user = &peer->qp->object;
	/* An access of no bytes needs no key. */
	return check_qp_flags(t, request, needs) ?: access.length ? check_access(&access) : NULL;
}

struct finding *check_binding(struct trouble *t, const struct request *request)
{
	int64_t rkey = NUMBER(request->post, rkey);
	const GPtrArray *grants = g_hash_table_lookup(t->q->grants, GUINT_TO_POINTER(rkey));

	for (guint i = 0; request->opcode == IBV_WR_BIND_MW && grants && i < grants->len; i++) {
		const struct event *bind = AS(grant, grants->pdata[i])->begun;
		const struct memory *mr = model_object(t->q->model, NUMBER(bind, mr), OBJECT_MR);
		struct access access = {
			t,
			t->sender,
			t->sender,
			request,
			&t->sender->qp->object,
			.needs = IBV_ACCESS_MW_BIND,
			.addr = NUMBER(bind, addr),
			.length = NUMBER(bind, length),
		};

		if (mr && mr->grants.length && NUMBER(bind, qp) == t->sender->qp->object.id) {
			access.key = AS(grant, mr->grants.head->data)->lkey;
			return check_access(&access);
		}
	}
	return NULL;
}
