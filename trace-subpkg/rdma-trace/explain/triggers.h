/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds each trouble in the model, and has it judged. */
#ifndef RDMA_TRACE_TRIGGERS_H
#define RDMA_TRACE_TRIGGERS_H

#include "trouble.h"

/* Judges a finished model. The findings come root cause first. */
struct inquiry *inquire(struct model *model, const GPtrArray *recordings);

/* Its steps. */
void judge_failed_calls(struct inquiry *q, struct process *process);
void judge_connections(struct inquiry *q);
/* These add their waits to the graph, and judge each process, the likeliest culprit first. */
void judge_waits(struct inquiry *q, struct wait_node *graph);
void judge_dumps(struct inquiry *q, struct wait_node *graph);
void judge_settings(struct inquiry *q, const struct job *job);
/* Sorts all that was found into findings, advice and notes, root cause first. */
void put_in_order(struct inquiry *q);

/* Tries the table's rows, and files what the first check finds. NULL if none finds anything. */
struct finding *judge(struct inquiry *q, enum trigger trigger, void *trouble);
/* Calls judge() with a trouble of this kind, made of q and the remaining arguments. */
#define JUDGE(kind, q, trigger, ...) \
	judge(q, (trigger)&kind##_triggers, &(struct kind##_trouble){ q, __VA_ARGS__ })
/* Gathers the trouble's accesses first. */
struct finding *judge_requests(struct send_trouble *t);
/* Judges those of the events that no finding cites yet. If process is NULL, each event names its own. */
void judge_if_new(struct inquiry *q, enum trigger trigger, const GPtrArray *events,
		  struct process *process);

#endif
