// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The troubles of dumped processes. */
#include "hang.h"
#include "judge.h"
#include "triggers.h"

static void judge_hangs(struct inquiry *q, struct hang *hang, bool are_blocked)
{
	for (guint i = 0; i < q->model->processes->len; i++) {
		struct process *process = q->model->processes->pdata[i];
		const struct hung *hung = &hang->of[process->index];
		g_autoptr(GPtrArray) circle = NULL;
		struct finding *finding;

		if (!process->dump || !process->dump->event || hung->root ||
		    !hung->blocked->len == are_blocked)
			continue;
		/* One that is held up itself is at fault only as part of a circle. */
		circle = are_blocked ? hang_circle(hang, process) : NULL;
		if (are_blocked && !circle)
			continue;
		finding = judge(&(struct trouble){ q, ON_HANG, .process = process, .hang = hang });
		if (finding && finding->rank < RANK_ADVICE)
			hang_blame(q, hang, process, finding);
	}
}

static void judge_senders(struct inquiry *q, const struct hang *hang)
{
	for (guint i = 0; i < q->objects->len; i++) {
		const struct object *object = q->objects->pdata[i];
		struct connection *c =
			object->kind == OBJECT_QP ? AS(qp, object)->connection : NULL;

		if (c && stuck_sends(c) && object->process->dump->event &&
		    !(c->peer && hang->of[process_of(c->peer)->index].root &&
		      hang->of[object->process->index].root))
			judge(&(struct trouble){ q, ON_STUCK, .sender = c, .peer = c->peer });
	}
}

void judge_dumps(struct inquiry *q)
{
	struct hang hang;

	hang_find(q, &hang);
	judge_hangs(q, &hang, false);
	judge_hangs(q, &hang, true);
	judge_senders(q, &hang);
	for (guint i = 0; i < q->model->processes->len; i++) {
		struct process *process = q->model->processes->pdata[i];
		const struct dump *dump = process->dump;

		if (!dump || !dump->event)
			continue;
		judge(&(struct trouble){ q, ON_DUMP, .process = process });
		for (guint j = 0; j < dump->past->len; j++)
			if (!g_hash_table_contains(q->cited, dump->past->pdata[j]))
				judge(&(struct trouble){ q, ON_PAST, dump->past->pdata[j],
							 .process = process });
	}
	hang_clear(&hang);
}
