/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a process was doing when it, its recording or its dump ended. */
#ifndef RDMA_TRACE_EXPLAIN_ENDINGS_H
#define RDMA_TRACE_EXPLAIN_ENDINGS_H

#include "model/lifetime.h"
#include "trouble.h"

/* In a recording: it did not succeed, and had long done nothing. It may be idle, or computing. */
bool fell_still(const struct process *process);
/* It fell still, and then a timer's signal ended it, or one that watchdogs send. */
bool ended_by_watchdog(const struct process *process);
/* It was killed, or lived on: it did not exit by itself. */
bool was_cut_short(const struct process *process);
/* How long it had posted, polled and made nothing. */
int64_t time_still(const struct process *process);
/* Whether a finding so far is about the process, cites it or lists it as affected. */
bool is_explained(const struct inquiry *q, const struct process *process);
/* What was seen from outside of one of its descriptors. Never NULL. */
const struct noted_event_file *event_file_of(const struct process *process, int64_t fd);
/* How long asynchronous events had lain unread by the end; 0 if none were seen. */
int64_t time_unread(const struct device *device);
/* Whether the port is known to be active again, after the last failure that the program read of. */
bool port_is_back(const struct device *device, const struct event *error);

#endif
