/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_PROCESSES_H
#define RDMA_TRACE_MODEL_PROCESSES_H

#include "model.h"

/* Of each kind of call. */
#define FAILURES_KEPT 32

/* For pids.c, which knows whether the event is the first of a process. */
struct process *process_new(struct model *model, const struct event *event, int32_t pid);
void process_note_call(struct process *process, const struct event *event);
void process_note_traffic(struct process *process, int64_t time);
void process_note_post(struct process *process, const struct event *post, enum direction direction);
void process_note_failure(struct process *process, const struct event *event);
void process_free(void *process);

/* Returned by value, so that one line can have several. */
struct pid_text {
	char text[24];
};

/* "812", or "812#2" for its host's second process with that pid. */
struct pid_text pid_text(int32_t pid, int32_t instance);

uint64_t process_failures(const struct process *process, enum event_id id);
/* When the last such call returned, or 0. */
int64_t process_last_call(const struct process *process, enum event_id id);

#endif
