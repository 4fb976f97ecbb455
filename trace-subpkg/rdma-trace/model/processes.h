/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_PROCESSES_H
#define RDMA_TRACE_MODEL_PROCESSES_H

#include "model.h"

/* Of each kind of call. */
#define FAILURES_KEPT 32

struct process *process_with_pid(struct model *model, const struct source *source, int32_t pid);
void process_note_call(struct process *process, const struct event *event);
void process_note_traffic(struct process *process, int64_t time);
void process_note_post(struct process *process, const struct event *post, enum direction direction);
void process_note_failure(struct process *process, const struct event *event);
void process_free(void *process);

uint64_t process_failures(const struct process *process, enum event_id id);
/* When the last such call returned, or 0. */
int64_t process_last_call(const struct process *process, enum event_id id);

#endif
