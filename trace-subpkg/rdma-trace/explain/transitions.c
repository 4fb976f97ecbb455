// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Why modify_qp or create_ah was refused: bad-qp-transition, missing-grh, gid-unreachable. */
#include "families.h"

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
	BIT(MAX_DEST_RD_ATOMIC), BIT(PATH_MIG_STATE), BIT(CAP), BIT(DEST_QPN),
};
/* clang-format on */

static const char *bit_names(struct inquiry *q, uint32_t mask)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(bits); i++)
		if (mask & bits[i].value)
			g_ptr_array_add(names, (char *)bits[i].text);
	return listed(q, names);
}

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

static struct finding *refused(struct inquiry *q, const struct event *failed, const char *why,
			       const char *fix)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(failed, modify_qp);

	return add_finding(q, BAD_QP_TRANSITION, failed,
			   say(q, "QP %u cannot go from %s to %s%s", e->qp_num,
			       state_name(e->old_state), state_name(new_state(e)), why),
			   fix);
}

static struct finding *check_mask(struct inquiry *q, const struct event *failed, bool extras)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(failed, modify_qp);
	const struct rule *rule = rule_for(e->old_state, new_state(e));
	const struct masks *masks;
	const char *names;

	if (!rule || e->qp_type < IBV_QPT_RC || e->qp_type > IBV_QPT_UD)
		return NULL;
	masks = e->qp_type == IBV_QPT_RC ? &rule->rc :
		e->qp_type == IBV_QPT_UC ? &rule->uc :
					   &rule->ud;
	names = bit_names(q, extras ? e->attr_mask & ~(masks->required | masks->optional) :
				      masks->required & ~e->attr_mask);
	if (!*names)
		return NULL;
	if (!extras)
		return refused(q, failed, say(q, " without %s", names),
			       say(q, "Set the attributes, and add %s to attr_mask.", names));
	if (e->qp_state == RDMA_ABSENT)
		return refused(q, failed, say(q, " with %s: attr_mask lacks IBV_QP_STATE", names),
			       "Add IBV_QP_STATE to attr_mask.");
	return refused(q, failed,
		       say(q, " with %s, which that step does not take on a QP of its type", names),
		       say(q,
			   "Take %s out of attr_mask; ibv_modify_qp(3) lists what each step needs.",
			   names));
}

static const struct device *device_of(struct inquiry *q, const struct event *event)
{
	return object_device(q->model, event_subject(q->model, event));
}

static struct finding *check_values(struct inquiry *q, const struct event *failed)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(failed, modify_qp);
	const struct device *device = device_of(q, failed);
	int64_t limit = device ? NUMBER(device->object.made, max_qp_rd_atom) : RDMA_ABSENT;
	int32_t asked = MAX(e->max_rd_atomic, e->max_dest_rd_atomic);
	int32_t port = e->port_num != RDMA_ABSENT ? e->port_num : e->ah_port_num;
	int64_t mtu = event_number(device_port(device, port, RDMA_ABSENT), "max_mtu");

	if (!port ||
	    (port > 0 && device && device->ports->len && !device_port(device, port, RDMA_ABSENT)))
		return refused(
			q, failed, say(q, ": %s has no port %d", e->dev, port),
			"Set port_num, and ah_attr.port_num, to a port of the device; the first is 1.");
	if (limit >= 0 && asked > limit)
		return refused(
			q, failed,
			say(q, " with %d reads and atomics in flight: the device allows %" PRId64,
			    asked, limit),
			"Lower max_rd_atomic and max_dest_rd_atomic.");
	if (e->attr_mask & IBV_QP_PATH_MTU &&
	    (e->path_mtu < IBV_MTU_256 || e->path_mtu > (mtu > 0 ? mtu : IBV_MTU_4096)))
		return refused(
			q, failed,
			say(q, " with a path_mtu of %s", label_of(q, failed, "path_mtu")),
			"Set path_mtu to an IBV_MTU_* constant no larger than the port's active_mtu.");
	if (e->timeout > 31 || e->min_rnr_timer > 31 || e->retry_cnt > 7 || e->rnr_retry > 7)
		return refused(
			q, failed, ": a timer or a retry count is out of range",
			"Keep timeout and min_rnr_timer within 31, and retry_cnt and rnr_retry within 7.");
	if (e->cur_qp_state != RDMA_ABSENT && e->cur_qp_state != e->old_state)
		return refused(
			q, failed,
			say(q, ": cur_qp_state says that it is in %s", state_name(e->cur_qp_state)),
			"Take IBV_QP_CUR_STATE out of attr_mask.");
	return NULL;
}

struct finding *check_path_refused(struct inquiry *q, const struct event *failed)
{
	const struct event *port =
		device_port(device_of(q, failed), NUMBER(failed, ah_port_num), RDMA_ABSENT);
	int64_t number = NUMBER(failed, qp_num), global = NUMBER(failed, is_global);
	const char *who = number >= 0 ? say(q, "QP %" PRId64, number) : "an address handle";
	int error = field_number(failed, failed->type->error);
	struct finding *finding;

	if (!global && (port ? VERBS(port, port)->link_layer == IBV_LINK_LAYER_ETHERNET :
			       !NUMBER(failed, dlid)))
		return cite(
			add_finding(
				q, MISSING_GRH, failed,
				say(q,
				    "%s was given a path without a GRH, which a RoCE port such as that of %s requires",
				    who, TEXT(failed, dev)),
				"Set is_global to 1, grh.dgid to the peer's GID, grh.sgid_index to one of "
				"the port's GIDs and grh.hop_limit to 1 or more. Many tools take -g or -x for this."),
			port);
	if (global != 1 || !NUMBER(failed, ah_port_num))
		return NULL;
	if (!*TEXT(failed, sgid) && (port || error == ENODATA))
		return add_finding(
			q, GID_UNREACHABLE, failed,
			say(q,
			    "%s is to send from GID index %" PRId64
			    ", where the port of %s has no GID",
			    who, NUMBER(failed, sgid_index), TEXT(failed, dev)),
			"Choose an index that `ibv_devinfo -v` lists, of the same address family as the peer's GID.");
	finding = check_own_gid(q, failed, who);
	if (finding || (error != ETIMEDOUT && error != ENETUNREACH && error != EHOSTUNREACH &&
			error != EADDRNOTAVAIL && error != ENODEV && error != ENXIO))
		return finding;
	return add_finding(
		q, GID_UNREACHABLE, failed,
		say(q,
		    "%s cannot reach %s from GID index %" PRId64
		    ", %s: the kernel found no route or no neighbour",
		    who, TEXT(failed, dgid), NUMBER(failed, sgid_index), TEXT(failed, sgid)),
		"Check the peer's GID, and choose the GID index of an interface from which `ping` reaches it.");
}

struct finding *check_modify_qp(struct inquiry *q, const struct event *failed)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(failed, modify_qp);

	if (!is_allowed(e->old_state, new_state(e)))
		return refused(
			q, failed, "",
			"Take a QP through RESET, INIT, RTR and RTS, one call for each step; to use one again, "
			"start from RESET.");
	return check_mask(q, failed, false)	     ?:
		       check_path_refused(q, failed) ?:
		       e->error != EINVAL	     ? NULL :
	       check_mask(q, failed, true)	     ?:
						       check_values(q, failed);
}

struct finding *check_state_for_post(struct inquiry *q, const struct qp *qp,
				     const struct event *failed)
{
	bool send = event_is(failed, EV(post_send_failed));
	const struct connection *c = qp->connections->pdata[0];
	const struct event *reached;

	if (!created_in_trace(&qp->object) || !source_has_all(failed->source, EV(modify_qp)))
		return NULL;
	for (guint i = 1; i < qp->connections->len && known_before(c->ended, failed); i++)
		c = qp->connections->pdata[i];
	if (known_before(send ? c->sending : c->initialised, failed))
		return NULL;
	reached = known_before(c->ready, failed)       ? c->ready :
		  known_before(c->initialised, failed) ? c->initialised :
							 NULL;
	return g_hash_table_lookup(q->refused_qps, qp) ?:
							 cite(add_finding(
								      q, BAD_QP_TRANSITION, failed,
								      say(q, "QP %u was still in %s when a %s was posted to it",
									  qp->number,
									  state_name(reached ? NUMBER(reached, qp_state) :
											       IBV_QPS_RESET),
					  send ? "send" : "receive"),
								      "Move a QP to INIT before posting receives, and to RTS before posting sends."),
			      reached ?: qp->object.made);
}
