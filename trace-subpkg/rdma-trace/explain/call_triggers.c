// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Failed calls. A call that fails again for the same reason gives no second finding. */
#include "model/processes.h"
#include "triggers.h"

/* clang-format off */
static const enum trigger triggers[EVENT_COUNT] = {
	[EV(open_device_failed)] = ON_OPEN,
	[EV_CM(create_event_channel_failed)] = ON_OPEN,
	[EV_CM(create_id_failed)] = ON_OPEN,
	[EV(alloc_pd_failed)] = ON_CREATE,
	[EV(alloc_mw_failed)] = ON_CREATE,
	[EV(create_comp_channel_failed)] = ON_CREATE,
	[EV(create_cq_failed)] = ON_CREATE,
	[EV(resize_cq_failed)] = ON_CREATE,
	[EV(create_srq_failed)] = ON_CREATE,
	[EV(modify_srq_failed)] = ON_CREATE,
	[EV(create_wq_failed)] = ON_CREATE,
	[EV(create_qp_failed)] = ON_CREATE,
	[EV(create_ah_failed)] = ON_CREATE_AH,
	[EV(reg_mr_failed)] = ON_REGISTER,
	[EV(reg_dmabuf_mr_failed)] = ON_REGISTER,
	[EV(modify_qp_failed)] = ON_MODIFY_QP,
	[EV(dealloc_pd_failed)] = ON_DESTROY,
	[EV(dereg_mr_failed)] = ON_DESTROY,
	[EV(destroy_comp_channel_failed)] = ON_DESTROY,
	[EV(destroy_cq_failed)] = ON_DESTROY,
	[EV(close_xrcd_failed)] = ON_DESTROY,
	[EV(destroy_srq_failed)] = ON_DESTROY,
	[EV(destroy_wq_failed)] = ON_DESTROY,
	[EV(destroy_qp_failed)] = ON_DESTROY,
	[EV_CM(bind_addr_failed)] = ON_CM_CALL,
	[EV_CM(resolve_addr_failed)] = ON_CM_CALL,
	[EV_CM(connect_failed)] = ON_CM_CALL,
	[EV_CM(accept_failed)] = ON_CM_CALL,
	[EV_CM(reject_failed)] = ON_CM_CALL,
	[EV_CM(cm_error)] = ON_CM_ERROR,
};
/* clang-format on */

/* Failures that healthy programs meet while they stop, or that other checks judge. */
static bool is_routine(const struct event *failed)
{
	switch (failed->type->id) {
	case EV_CM(get_cm_event_failed):
		return NUMBER(failed, error) != EACCES;
	case EV(get_cq_event_failed):
	case EV(get_async_event_failed):
	case EV_UMAD(recv_failed):
	case EV_CM(disconnect_failed):
	case EV_CM(cm_error):
	case EV(async_error):
		return true;
	default:
		return probe_of(failed) == PROBE_INTERRUPTED || probe_of(failed) == PROBE_FIRMWARE;
	}
}

static bool are_alike(const struct event *a, const struct event *b)
{
	static const struct field_name *const same[] = {
		NUMBER_FIELD(error),	 NUMBER_FIELD(qp),     NUMBER_FIELD(pd),
		NUMBER_FIELD(cq),	 NUMBER_FIELD(srq),    NUMBER_FIELD(mr),
		NUMBER_FIELD(channel),	 NUMBER_FIELD(status), NUMBER_FIELD(attribute),
		NUMBER_FIELD(attr_mask),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
		if (number_in(a, same[i]) != number_in(b, same[i]))
			return false;
	return g_str_equal(TEXT(a, dst_addr), TEXT(b, dst_addr));
}

static bool is_fault(const struct finding *finding)
{
	return finding && finding->rank != RANK_NOTE;
}

/* verdicts has the finding, or NULL, for each earlier event in the array. */
static struct finding *judge_call(struct inquiry *q, const GPtrArray *events, guint index,
				  struct finding *const *verdicts)
{
	const struct event *failed = events->pdata[index];
	enum trigger trigger = triggers[failed->type->id];
	struct qp *qp = model_object(q->model, NUMBER(failed, qp), OBJECT_QP);
	struct finding *finding;
	bool is_repeat = false;

	for (guint i = 0; i < index; i++) {
		if (!are_alike(events->pdata[i], failed))
			continue;
		if (is_fault(verdicts[i])) {
			verdicts[i]->repeats++;
			return verdicts[i];
		}
		is_repeat |= verdicts[i] != NULL;
	}
	finding = JUDGE(event, q, trigger, failed, event_process(q->model, failed), trigger);
	/* One note is enough for failures that are alike. */
	if (finding && !is_fault(finding) && is_repeat)
		finding->is_silent = true;
	if (!is_fault(finding))
		return finding;
	finding->symptom = finding->symptom ?: failed;
	if (qp && trigger == ON_MODIFY_QP)
		g_hash_table_insert(q->refused_qps, qp, finding);
	return finding;
}

/* Only the first few and the last are kept. If those are one mistake, so are the ones between. */
static void count_unkept(const struct failed_calls *calls, struct finding *const *verdicts)
{
	if (!is_fault(verdicts[0]))
		return;
	for (guint i = 1; i < calls->events->len; i++)
		if (verdicts[i] != verdicts[0])
			return;
	verdicts[0]->repeats += calls->count - calls->events->len;
}

void judge_failed_calls(struct inquiry *q, struct process *process)
{
	const struct event *last = NULL;

	for (guint i = 0; i < process->failures->len; i++) {
		const GPtrArray *events =
			g_array_index(process->failures, struct failed_calls, i).events;
		struct finding *verdicts[FAILURES_KEPT] = {};
		bool explained = false;

		for (guint j = 0; j < events->len; j++) {
			const struct event *failed = events->pdata[j];

			verdicts[j] = judge_call(q, events, j, verdicts);
			explained |= is_fault(verdicts[j]);
			if (!explained && !verdicts[j] && !is_routine(failed) &&
			    was_fatal(q, failed) && !known_before(last, failed))
				last = failed;
		}
		count_unkept(&g_array_index(process->failures, struct failed_calls, i), verdicts);
	}
	if (last)
		JUDGE(event, q, ON_LAST_FAILURE, last, process, ON_LAST_FAILURE);
}
