// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Processes that others wait for, and what those others saw because of them. */
#include "judge.h"
#include "triggers.h"
#include "waits.h"

/* The first that is blamed takes the rest of its job as victims. */
enum suspicion {
	CRASH,
	SUDDEN_EXIT,
	STOP,
	WAITS_FOR_NOBODY,
	WAITS,
	/* It may have timed out, or have met another's fault. */
	LATE_EXIT,
};

static enum suspicion suspicion_of(const struct inquiry *q, const struct standing *standing)
{
	const struct process *process = standing->process;

	if (standing->ending == CRASHED && !standing->saw_error)
		return CRASH;
	if (standing->ending >= GAVE_UP)
		return standing->saw_error || final_silence(process) >= LONG_WAIT ? LATE_EXIT :
										    SUDDEN_EXIT;
	if (time_stopped(process) >= LONG_WAIT)
		return STOP;
	return indexed(q, BLOCKED_SENDERS_OF, process->index, 0)->len ? WAITS : WAITS_FOR_NOBODY;
}

static bool cites_process(const struct inquiry *q, const struct finding *finding,
			  const struct process *process)
{
	for (guint i = 0; i < finding->evidence->len; i++)
		if (event_process(q->model, finding->evidence->pdata[i]) == process)
			return true;
	return false;
}

/* Whether it is what a dead or stuck process does to its peers. */
static bool is_effect(const struct inquiry *q, const struct finding *finding,
		      const struct standing *standing)
{
	const struct process *blamed = standing->blamed;

	if (finding == standing->root || finding->affected || finding->cause == PROCESS_DIED ||
	    finding->cause == NOT_POLLING || finding->rank > RANK_UNKNOWN)
		return false;
	if (finding->cause == RECEIVER_NOT_READY || finding->cause == CQ_OVERRUN)
		return standing->root->circle || cites_process(q, finding, blamed);
	if (finding->cause == PEER_QP_MISSING && finding->rank == RANK_SEQUEL)
		return true;
	return finding->rank > RANK_FAULT && !(finding->process->host == blamed->host &&
					       finding->culprit->time < blamed->last_traffic);
}

static void fold_effects(struct inquiry *q, const struct waits *waits)
{
	for (guint i = 0; i < q->all->len; i++) {
		struct finding *finding = q->all->pdata[i];
		const struct standing *standing =
			finding->process ? &waits->of[finding->process->index] : NULL;

		if (!standing || !standing->root || !is_effect(q, finding, standing))
			continue;
		standing->root->symptom = standing->root->symptom ?: finding->symptom;
		cite(standing->root, finding->symptom);
		finding->summary = NULL;
		finding->rank = RANK_NOTE;
		finding->follows = NULL;
	}
}

void judge_waits(struct inquiry *q)
{
	g_autoptr(GPtrArray) processes = g_ptr_array_new();
	struct waits waits;

	waits_find(q, &waits);
	g_ptr_array_extend(processes, q->model->processes, NULL, NULL);
	g_ptr_array_sort(processes, by_end);
	for (enum suspicion round = CRASH; round <= LATE_EXIT; round++) {
		for (guint i = 0; i < processes->len; i++) {
			struct process *process = processes->pdata[i];
			const struct standing *standing = &waits.of[process->index];

			/* Only a recorder knows whether a silent process is alive. */
			if (process->noted && process->last_work && !standing->root &&
			    suspicion_of(q, standing) == round)
				judge(&(struct trouble){ q, ON_WAITS, .process = process,
							 .waits = &waits });
		}
	}
	fold_effects(q, &waits);
	waits_clear(&waits);
}
