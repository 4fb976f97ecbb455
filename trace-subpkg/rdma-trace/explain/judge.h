/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_JUDGE_H
#define RDMA_TRACE_JUDGE_H

#include "trouble.h"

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
