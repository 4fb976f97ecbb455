// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Why modify_qp was refused, or a post came in the wrong state: bad-qp-transition. */
#include "explain/checks.h"

#define PLACE (IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define PATH (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RETRIES (IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY)
#define CHANGES (IBV_QP_CUR_STATE | IBV_QP_ALT_PATH | IBV_QP_ACCESS_FLAGS | IBV_QP_PATH_MIG_STATE)

struct masks {
	uint32_t required, optional;
};

/* The InfiniBand specification's rules, for RC, UC and UD. */
static const struct rule {
	enum ibv_qp_state from, to;
	struct masks rc, uc, ud;
} rules[] = {
	{ IBV_QPS_RESET, IBV_QPS_INIT, .rc = { PLACE | IBV_QP_ACCESS_FLAGS, 0 },
	  .uc = { PLACE | IBV_QP_ACCESS_FLAGS, 0 }, .ud = { PLACE | IBV_QP_QKEY, 0 } },
	{ IBV_QPS_INIT, IBV_QPS_INIT, .rc = { 0, PLACE | IBV_QP_ACCESS_FLAGS },
	  .uc = { 0, PLACE | IBV_QP_ACCESS_FLAGS }, .ud = { 0, PLACE | IBV_QP_QKEY } },
	{ IBV_QPS_INIT, IBV_QPS_RTR,
	  .rc = { PATH | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		  IBV_QP_ALT_PATH | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX },
	  .uc = { PATH, IBV_QP_ALT_PATH | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX },
	  .ud = { 0, IBV_QP_PKEY_INDEX | IBV_QP_QKEY } },
	{ IBV_QPS_RTR, IBV_QPS_RTS,
	  .rc = { IBV_QP_SQ_PSN | RETRIES | IBV_QP_MAX_QP_RD_ATOMIC,
		  CHANGES | IBV_QP_MIN_RNR_TIMER },
	  .uc = { IBV_QP_SQ_PSN, CHANGES },
	  .ud = { IBV_QP_SQ_PSN, IBV_QP_CUR_STATE | IBV_QP_QKEY } },
	{ IBV_QPS_RTS, IBV_QPS_RTS, .rc = { 0, CHANGES | IBV_QP_MIN_RNR_TIMER },
	  .uc = { 0, CHANGES }, .ud = { 0, IBV_QP_CUR_STATE | IBV_QP_QKEY } },
};

/* clang-format off */
#define BIT(name) { "IBV_QP_" #name, IBV_QP_##name }
static const struct label bits[] = {
	BIT(CUR_STATE), BIT(EN_SQD_ASYNC_NOTIFY), BIT(ACCESS_FLAGS), BIT(PKEY_INDEX), BIT(PORT),
	BIT(QKEY), BIT(AV), BIT(PATH_MTU), BIT(TIMEOUT), BIT(RETRY_CNT), BIT(RNR_RETRY),
	BIT(RQ_PSN), BIT(MAX_QP_RD_ATOMIC), BIT(ALT_PATH), BIT(MIN_RNR_TIMER), BIT(SQ_PSN),
	BIT(MAX_DEST_RD_ATOMIC), BIT(PATH_MIG_STATE), BIT(CAP), BIT(DEST_QPN), {},
};
/* clang-format on */

static const struct rule *rule_for(int32_t from, int32_t to)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
		if ((int32_t)rules[i].from == from && (int32_t)rules[i].to == to)
			return &rules[i];
	return NULL;
}

static bool is_allowed(int32_t from, int32_t to)
{
	if (rule_for(from, to) || to == IBV_QPS_RESET || from < 0 || from >= IBV_QPS_UNKNOWN)
		return true;
	if (to == IBV_QPS_ERR)
		return from != IBV_QPS_RESET;
	if (to == IBV_QPS_SQD)
		return from == IBV_QPS_RTS || from == IBV_QPS_SQD;
	return to == IBV_QPS_RTS && (from == IBV_QPS_SQD || from == IBV_QPS_SQE);
}

static int32_t new_state(const struct rdma_core_verbs_modify_qp *e)
{
	return e->qp_state != RDMA_ABSENT ? e->qp_state : e->old_state;
}

/* `why` and `fix` may use {4}, the detail. */
static struct finding *refused(const struct event_trouble *t, const char *why, const char *fix,
			       struct fact detail)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(t->event, modify_qp);

	return found(t->event, "QP {0} cannot go from {1} to {2}{3}", fix, INT(e->qp_num),
		     STATE(e->old_state), STATE(new_state(e)), PHRASE(why), detail, STR(e->dev));
}

static const struct qp *qp_of(const struct event_trouble *t)
{
	return model_object(t->q->model, NUMBER(t->event, qp), OBJECT_QP);
}

/* The call that took a connection to the state, or NULL. */
static const struct event *arrival(const struct connection *c, int32_t state)
{
	if (state == IBV_QPS_INIT)
		return c->initialised;
	if (state == IBV_QPS_RTR)
		return c->ready;
	return state == IBV_QPS_RTS ? c->sending : NULL;
}

/* NCCL tries again when the neighbour's address is not yet resolved. */
struct finding *modified_later(struct event_trouble *t)
{
	const struct qp *qp = qp_of(t);
	int32_t state = NUMBER(t->event, qp_state);

	for (guint i = 0; qp && i < qp->connections->len; i++)
		if (known_before(t->event, arrival(qp->connections->pdata[i], state)))
			return found(t->event, "{0} for {1}, and a later try took it to {2}", NULL,
				     FAILURE(t->event), QP(qp->connection), STATE(state));
	return NULL;
}

/* If a program ignores a failed modify_qp, its next step fails too. That is no new fault. */
struct finding *refused_before(struct event_trouble *t)
{
	struct finding *first = g_hash_table_lookup(t->q->refused_qps, qp_of(t));

	if (!first || NUMBER(first->culprit, old_state) != NUMBER(t->event, old_state))
		return NULL;
	return cite(first, t->event);
}

struct finding *skips_a_state(struct event_trouble *t)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(t->event, modify_qp);

	if (is_allowed(e->old_state, new_state(e)) || is_iwarp(limits_of(t->q, t->event)))
		return NULL;
	return refused(
		t, NULL,
		"Take a QP through RESET, INIT, RTR and RTS, one call for each step; to use one again, start from RESET.",
		STR(NULL));
}

/* NULL where the specification's rules do not hold. */
static const struct masks *masks_for(const struct event_trouble *t)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(t->event, modify_qp);
	const struct rule *rule = rule_for(e->old_state, new_state(e));

	if (!rule || is_iwarp(limits_of(t->q, t->event)))
		return NULL;
	if (e->qp_type == IBV_QPT_RC)
		return &rule->rc;
	if (e->qp_type == IBV_QPT_UC)
		return &rule->uc;
	return e->qp_type == IBV_QPT_UD ? &rule->ud : NULL;
}

struct finding *lacks_attribute(struct event_trouble *t)
{
	const struct masks *masks = masks_for(t);
	uint32_t lacking = masks ? masks->required & ~NUMBER(t->event, attr_mask) : 0;

	if (!lacking)
		return NULL;
	return refused(t, " without {4}", "Set the attributes, and add {4} to attr_mask.",
		       BITS(lacking, bits));
}

struct finding *extra_attribute(struct event_trouble *t)
{
	/* The rules leave out later bits, such as that of the rate limit. */
	const uint32_t judged = (2 * IBV_QP_DEST_QPN - 1) & ~IBV_QP_STATE;
	const struct masks *masks = masks_for(t);
	uint32_t extra = masks ? NUMBER(t->event, attr_mask) & judged &
					 ~(masks->required | masks->optional) :
				 0;

	if (!extra || NUMBER(t->event, error) != EINVAL)
		return NULL;
	if (NUMBER(t->event, qp_state) == RDMA_ABSENT)
		return refused(t, " with {4}: attr_mask lacks IBV_QP_STATE",
			       "Add IBV_QP_STATE to attr_mask.", BITS(extra, bits));
	return refused(t, " with {4}, which that step does not take on a QP of its type",
		       "Take {4} out of attr_mask; ibv_modify_qp(3) lists what each step needs.",
		       BITS(extra, bits));
}

struct finding *invalid_attribute(struct event_trouble *t)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(t->event, modify_qp);
	const struct device *device = device_of(t->q, t->event);
	int32_t number = e->port_num != RDMA_ABSENT ? e->port_num : e->ah_port_num;
	const struct event *port = device_port(device, number, RDMA_ABSENT);

	if (e->error != EINVAL)
		return NULL;
	if (!number || (number > 0 && device && device->ports->len && !port))
		return refused(
			t, ": {5} has no port {4}",
			"Set port_num, and ah_attr.port_num, to a port of the device; the first is 1.",
			INT(number));
	if (e->attr_mask & IBV_QP_PATH_MTU &&
	    (!mtu_bytes(e->path_mtu) ||
	     (NUMBER(port, max_mtu) > 0 && e->path_mtu > NUMBER(port, max_mtu))))
		return refused(
			t, " with a path_mtu of {4}",
			"Set path_mtu to an IBV_MTU_* constant no larger than the port's active_mtu.",
			ENUM(t->event, path_mtu));
	if (e->cur_qp_state != RDMA_ABSENT && e->cur_qp_state != e->old_state)
		return refused(t, ": cur_qp_state says that it is in {4}",
			       "Take IBV_QP_CUR_STATE out of attr_mask.", STATE(e->cur_qp_state));
	return NULL;
}

struct finding *posted_too_early(struct post_trouble *t)
{
	const struct qp *qp = AS(qp, t->queue->owner);
	bool send = t->queue->direction == SEND;
	const struct connection *c;
	const struct event *reached = NULL;
	struct finding *refusal;

	if (t->queue->owner->kind != OBJECT_QP ||
	    queue_refusal_reason(t->queue) != REFUSED_OTHERWISE || !created_in_trace(&qp->object) ||
	    !source_has_all(t->event->source, EV(modify_qp)))
		return NULL;
	c = qp->connections->pdata[0];
	for (guint i = 1; i < qp->connections->len && known_before(c->ended, t->event); i++)
		c = qp->connections->pdata[i];
	/* On iWARP the kernel moves the QP to RTS, unseen. */
	if (known_before(send ? c->sending : c->initialised, t->event) || uses_iwarp(t->q, c))
		return NULL;
	refusal = g_hash_table_lookup(t->q->refused_qps, qp);
	if (refusal)
		return refusal;
	if (known_before(c->ready, t->event))
		reached = c->ready;
	else if (known_before(c->initialised, t->event))
		reached = c->initialised;
	return cite(
		found(t->event, "{0} was still in {1} when a {2} was posted to it",
		      "Move a QP to INIT before posting receives, and to RTS before posting sends.",
		      QP(c), STATE(reached ? NUMBER(reached, qp_state) : IBV_QPS_RESET),
		      STR(send ? "send" : "receive")),
		reached ?: qp->object.made);
}
