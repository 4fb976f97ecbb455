// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sends each failed call to its family. Only a call's first failure for each reason counts. */
#include "families.h"

bool was_fatal(struct inquiry *q, const struct event *event)
{
	return event_process(q->model, event)->last_progress <= event->time &&
	       event->source->recorded[EV(create_qp)];
}

static struct finding *judge_modify_qp(struct inquiry *q, const struct event *failed)
{
	struct qp *qp = model_object(q->model, NUMBER(failed, qp), OBJECT_QP);
	struct finding *finding = qp ? g_hash_table_lookup(q->refused_qps, qp) : NULL;

	/* A program that ignores one refusal meets another at the next step. */
	if (finding && NUMBER(finding->culprit, old_state) == NUMBER(failed, old_state))
		return cite(finding, failed);
	finding = check_modify_qp(q, failed);
	if (!finding && (!qp || !qp->connection->sending || was_fatal(q, failed)))
		finding = unexplained_call(
			q, failed, "the states, the attributes' mask and the path are in order");
	if (finding && qp)
		g_hash_table_insert(q->refused_qps, qp, finding);
	return finding;
}

static struct finding *judge_call(struct inquiry *q, const struct event *failed)
{
	switch (failed->type->id) {
	case EV(modify_qp_failed):
		return judge_modify_qp(q, failed);
	case EV(create_ah_failed):
		return check_path_refused(q, failed);
	case EV(reg_mr_failed):
	case EV(reg_dmabuf_mr_failed):
		return check_registration(q, failed);
	case EV(dealloc_pd_failed):
	case EV(dereg_mr_failed):
	case EV(destroy_comp_channel_failed):
	case EV(destroy_cq_failed):
	case EV(close_xrcd_failed):
	case EV(destroy_srq_failed):
	case EV(destroy_wq_failed):
	case EV(destroy_qp_failed):
		return check_busy(q, failed);
	default:
		return check_cm_call(q, failed);
	}
}

/* Failures that healthy programs meet while they stop, or ask what a device can do. */
static bool is_routine(const struct event *failed)
{
	int error = NUMBER(failed, error);

	switch (failed->type->id) {
	case EV(get_cq_event_failed):
	case EV(get_async_event_failed):
	case EV_CM(get_cm_event_failed):
	case EV_UMAD(recv_failed):
	case EV_CM(disconnect_failed):
	case EV(async_error):
		return true;
	default:
		return error == EINTR;
	}
}

static bool is_repeat(const GPtrArray *events, guint index)
{
	static const char *const same[] = { "errno", "qp",	"pd",	  "cq",	      "srq",
					    "mr",    "channel", "status", "attribute" };
	const struct event *event = events->pdata[index];

	for (guint i = 0; i < index; i++) {
		const struct event *earlier = events->pdata[i];
		bool differs = g_strcmp0(TEXT(event, dst_addr), TEXT(earlier, dst_addr)) ||
			       NUMBER(event, attr_mask) != NUMBER(earlier, attr_mask);

		for (size_t j = 0; j < G_N_ELEMENTS(same); j++)
			differs |= event_number(event, same[j]) != event_number(earlier, same[j]);
		if (!differs)
			return true;
	}
	return false;
}

static void judge_process(struct inquiry *q, const struct process *process)
{
	const struct event *last_straw = NULL;

	for (guint i = 0; i < process->failures->len; i++) {
		const GPtrArray *events =
			g_array_index(process->failures, struct failed_calls, i).events;
		bool explained = false;

		for (guint j = 0; j < events->len; j++) {
			const struct event *failed = events->pdata[j];
			bool repeat = is_repeat(events, j);
			struct finding *finding = NULL;

			if (event_is(failed, EV_CM(cm_error))) {
				if (!repeat)
					judge_cm_error(q, failed);
				continue;
			}
			if (!repeat)
				finding = judge_call(q, failed);
			if (finding && !finding->symptom)
				finding->symptom = failed_call(q, failed);
			explained |= finding != NULL;
			if (!explained && !is_routine(failed) && was_fatal(q, failed) &&
			    !known_before(last_straw, failed))
				last_straw = failed;
		}
	}
	if (last_straw)
		unexplained_call(q, last_straw, NULL);
}

void judge_failed_calls(struct inquiry *q)
{
	for (guint i = 0; i < q->model->processes->len; i++)
		judge_process(q, q->model->processes->pdata[i]);
}
