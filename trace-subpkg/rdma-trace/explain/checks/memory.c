// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Why a memory access was refused: local-range, remote-range, stale-key, access-flags, wrong-pd. */
#include "explain/checks.h"

/* clang-format off */
#define FLAG(name) { "IBV_ACCESS_" #name, IBV_ACCESS_##name }
static const struct label flags[] = {
	FLAG(LOCAL_WRITE), FLAG(REMOTE_WRITE), FLAG(REMOTE_READ), FLAG(REMOTE_ATOMIC), FLAG(MW_BIND), {},
};
/* clang-format on */

/* The facts 0 to 5 of every finding about a key, and two phrases made of them. */
#define ABOUT(a, grant)                                                                  \
	REQUEST((a)->poster, (a)->request), STR(is_window(grant) ? "window" : "region"), \
		STR((a)->remote ? "rkey" : "lkey"), HEX((a)->key),                       \
		PROCESS((grant)->owner->process), STR(is_window(grant) ? "bound" : "registered")
#define THE_GRANT "the {1} with {2} {3}"
#define WHICH_WAS_MADE "which {4} {5}"
#define LARGEST_TELLING (1 << 30)

static bool is_window(const struct grant *grant)
{
	return grant->owner->kind == OBJECT_MW;
}

struct finding *peer_qp_forbids(struct send_trouble *t)
{
	const struct connection *peer = t->sender ? t->sender->peer : NULL;
	int64_t allowed = peer ? attributes(peer)->qp_access_flags : RDMA_ABSENT;

	for (unsigned int i = 0; allowed != RDMA_ABSENT && i < t->count; i++) {
		const struct request *request = &t->suspects[i];
		uint32_t needs = remote_needs(request->opcode);

		if (needs && request->length >= 0 && !(allowed & needs))
			return cite(
				found(request->post,
				      "{0} needs {1}, which the qp_access_flags of its peer, {2}, lack",
				      "Add {1} to qp_access_flags when the peer moves its QP to INIT. "
				      "librdmacm allows reads and atomics only if responder_resources is above 0.",
				      REQUEST(t->sender, request), BITS(needs, flags), QP(peer)),
				peer->initialised);
	}
	return NULL;
}

static const char *how_it_ended(const struct event *end)
{
	if (event_is(end, EV(dereg_mr)))
		return "deregistered";
	if (event_is(end, EV(rereg_mr)))
		return "registered afresh";
	if (event_is(end, EV(dealloc_mw)))
		return "freed";
	return NUMBER(end, mw) != RDMA_ABSENT ? "bound again" : "invalidated";
}

static struct finding *stale(const struct access *a, const char *when)
{
	return cite(
		found(a->request->post, "{0} uses " THE_GRANT ", which {4} {6} {7}",
		      "Keep the memory registered until every request that names it has completed, "
		      "and after registering it again use the new key, at both ends.",
		      ABOUT(a, a->grant), PHRASE(how_it_ended(a->grant->ended)), PHRASE(when)),
		a->grant->begun, a->grant->ended);
}

struct finding *key_ended_before(struct send_trouble *t, const struct access *a)
{
	/* A window's invalidation is seen when it is posted or polled, which proves no order. */
	if (!a->grant || !known_before(a->grant->ended, a->request->post) ||
	    (!t->completion && is_window(a->grant)))
		return NULL;
	return stale(a, "before the request was posted");
}

struct finding *region_in_other_pd(struct send_trouble *t, const struct access *a)
{
	int64_t pd = NUMBER(a->user->made, pd);

	if (!a->grant || pd <= 0 || a->grant->pd <= 0)
		return NULL;
	if (pds_differ(t->q, pd, a->grant->pd))
		return cite(
			found(a->request->post,
			      "{0} uses " THE_GRANT ", " WHICH_WAS_MADE
			      " in another protection domain than that of {6}",
			      "Register the memory in the protection domain of the QP that reaches it, or "
			      "use the key of the region that is in it.",
			      ABOUT(a, a->grant),
			      a->user->kind == OBJECT_QP ? QP(a->holder) :
							   PHRASE("the shared receive queue")),
			a->grant->begun, a->user->made);
	t->ruled_out |= OUT_PD;
	return NULL;
}

struct finding *region_forbids(struct send_trouble *t, const struct access *a)
{
	const struct grant *grant = a->grant;

	/* A region without remote access may have no rkey, so the program may send its lkey. */
	if (!grant && a->remote && t->completion)
		grant = find_grant(t, a, a->holder, false);
	if (!grant || grant->access == RDMA_ABSENT)
		return NULL;
	if (a->needs && !(grant->access & a->needs))
		return cite(found(a->request->post,
				  "{0} needs {6} on " THE_GRANT ", " WHICH_WAS_MADE " without it",
				  "Add {6} to the access flags of that {7}.", ABOUT(a, grant),
				  BITS(a->needs, flags),
				  STR(is_window(grant) ? "binding" : "registration")),
			    grant->begun);
	t->ruled_out |= OUT_FLAGS;
	return NULL;
}

static bool knows_all_keys(const struct inquiry *q, const struct access *a)
{
	const struct object *qp = &a->holder->qp->object;
	const struct object *device = AS(object, object_device(q->model, qp));

	/* A dump lacks the regions that are gone, but then the key is stale anyway. */
	if (qp->process->dump && NUMBER(qp->process->dump->event, knows_regions) != 1)
		return false;
	if (!qp->made || !(qp->process->dump || source_has_all(qp->source, EV(reg_mr))) ||
	    (!created_in_trace(device ?: qp) && !qp->source->recorded[EV(live_mr)]))
		return false;
	/* Another process may have registered it, in a domain that the two share. */
	if (is_imported(device) ||
	    is_imported(object_with_id(q->model, NUMBER(a->user->made, pd))) ||
	    is_xrc_target(a->holder))
		return false;
	return !a->remote || !indexed(q, WINDOWS_WITH_UNSEEN_KEYS, qp->process->index, 0)->len;
}

struct finding *key_unknown(struct send_trouble *t, const struct access *a)
{
	const struct grant *other;
	const char *hint = NULL;

	if (a->grant || !t->completion || !knows_all_keys(t->q, a))
		return NULL;
	other = find_grant(t, a, a->holder, !a->remote);
	if (other)
		hint = a->remote ? "a region's lkey" : "a region's rkey";
	else if (a->remote && (other = find_grant(t, a, a->poster, true)))
		hint = "the key of the sender's own region";
	if (!hint && may_have_untraced_keys(a->holder))
		return NULL;
	return cite(
		found(a->request->post,
		      "{0} uses {1} {2}, which no live region or window of {3} has[; that is {4}]",
		      a->remote ?
			      "Use the rkey that the peer's registration returned, and check how it "
			      "is exchanged: its byte order, and whether it is the latest." :
			      "Register the buffer, and put that region's lkey in the scatter entry.",
		      REQUEST(a->poster, a->request), STR(a->remote ? "rkey" : "lkey"), HEX(a->key),
		      PROCESS(owner_of(a->holder)), PHRASE(hint)),
		other ? other->begun : NULL);
}

static bool fits(const struct access *a, uint64_t offset)
{
	uint64_t size = a->grant->length;

	return offset <= size && a->length <= size - offset;
}

/* A phrase for what was done to an address of the region, or NULL. */
static const char *mangling_of(const struct access *a)
{
	uint64_t start = a->grant->start;

	if (fits(a, GUINT64_SWAP_LE_BE(a->addr) - start))
		return "an address with its bytes swapped";
	/* In a large region some address has any low half, and a small number may be an offset. */
	if (start <= UINT32_MAX || a->grant->length > LARGEST_TELLING || fits(a, a->addr) ||
	    (a->addr > UINT32_MAX && (int64_t)a->addr != (int32_t)a->addr))
		return NULL;
	return fits(a, (uint32_t)(a->addr - start)) ? "only the low 32 bits of an address" : NULL;
}

static struct finding *outside(struct send_trouble *t, const struct access *a)
{
#define OF_THE_GRANT " of " THE_GRANT ", " WHICH_WAS_MADE " with {8}"
	const char *summary = "{0} starts at {6}, {7} past the end" OF_THE_GRANT;
	unsigned int variant = 0;
	uint64_t offset, size, distance;

	if (!a->grant || a->grant->length < 0)
		return NULL;
	offset = a->addr - a->grant->start;
	size = a->grant->length;
	if (fits(a, offset)) {
		t->ruled_out |= OUT_RANGE;
		return NULL;
	}
	if (offset > size && mangling_of(a))
		return cite(
			found_variant(
				3, a->request->post,
				"{0} starts at {6}, which is {7} in " THE_GRANT ", " WHICH_WAS_MADE
				" with {8} at {9}",
				"Keep the address in 64 bits all the way, and convert it with htobe64 and be64toh, once at each end.",
				ABOUT(a, a->grant), HEX(a->addr), PHRASE(mangling_of(a)),
				BYTES(size), HEX(a->grant->start)),
			a->grant->begun);
	distance = offset - size;
	if (offset <= size) {
		summary = "{0} reaches {7} past the end" OF_THE_GRANT;
		variant = 1;
		distance += a->length;
	} else if (a->addr < a->grant->start) {
		summary = "{0} starts at {6}, {7} before the start" OF_THE_GRANT;
		variant = 2;
		distance = -offset;
	}
	return cite(
		found_variant(
			variant, a->request->post, summary,
			"Keep the request within the {8} from {9}, or register all the memory that it "
			"needs. Check that the address and the key belong together.",
			ABOUT(a, a->grant), HEX(a->addr), BYTES(distance), BYTES(size),
			HEX(a->grant->start)),
		a->grant->begun);
}

struct finding *outside_local_region(struct send_trouble *t, const struct access *a)
{
	return a->remote ? NULL : outside(t, a);
}

struct finding *outside_remote_region(struct send_trouble *t, const struct access *a)
{
	return a->remote ? outside(t, a) : NULL;
}

#define ALIGN_FIX "Align the target of an atomic operation to 8 bytes."

struct finding *misaligned_atomic(struct send_trouble *t)
{
	const struct request *request = t->suspects;

	if (!t->count || remote_needs(request->opcode) != IBV_ACCESS_REMOTE_ATOMIC ||
	    status_of(t->completion) != IBV_WC_REM_INV_REQ_ERR ||
	    !(NUMBER(request->post, remote_addr) % sizeof(uint64_t)))
		return NULL;
	return found(request->post, "{0} is for the address {1}, which is no multiple of 8",
		     ALIGN_FIX, REQUEST(t->sender, request),
		     HEX(NUMBER(request->post, remote_addr)));
}

/* The event has no address, so this needs a provider that has no other reason to refuse. */
struct finding *misaligned_atomic_refused(struct post_trouble *t)
{
	/* A request that the provider itself turned down has an index, and is no batch. */
	if (NUMBER(t->event, index) == RDMA_ABSENT || NUMBER(t->event, batch) != RDMA_ABSENT ||
	    NUMBER(t->event, error) != EINVAL || NUMBER(t->event, length) < 8 ||
	    remote_needs(NUMBER(t->event, opcode)) != IBV_ACCESS_REMOTE_ATOMIC ||
	    !provider_of(limits_of(t->q, t->queue->owner->made))->refuses_misaligned_atomics)
		return NULL;
	return found(
		t->event,
		"{0} refused the atomic with wr_id {1} because its address is no multiple of 8",
		ALIGN_FIX, OBJECT(t->queue->owner), COUNT(NUMBER(t->event, wr_id), NULL));
}

/* Earlier checks found nothing. So a key that ended before the failure is the cause. */
struct finding *key_ended_in_flight(struct send_trouble *t, const struct access *a)
{
	const struct event *failure = t->completion, *end = a->grant ? a->grant->ended : NULL;
	const struct connection *seen_by = t->trigger == ON_RECEIVE_ERROR ? t->receiver : t->sender;

	if (end && failure && earliest_time(t->q, seen_by, a->holder, end) <= failure->time &&
	    !known_before(a->holder->qp->object.freed, end))
		return stale(a, same_clock(end, a->request->post) ?
					"while the request was in flight" :
					"while the QP was still connected");
	if (a->grant)
		t->ruled_out |= OUT_STALE_KEY;
	return NULL;
}
