/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds each trouble in the model, and has it judged. */
#ifndef RDMA_TRACE_TRIGGERS_H
#define RDMA_TRACE_TRIGGERS_H

#include "trouble.h"

/* Judges a finished model. The findings come root cause first. */
struct inquiry *inquire(struct model *model, const GPtrArray *recordings);

/* Its steps, in call_triggers.c and connection_triggers.c. */
void judge_failed_calls(struct inquiry *q, struct process *process);
void judge_connections(struct inquiry *q);
/* These add their waits to the graph, and judge each process, the likeliest culprit first. */
void judge_waits(struct inquiry *q, struct wait_node *graph);
void judge_dumps(struct inquiry *q, struct wait_node *graph);

#endif
