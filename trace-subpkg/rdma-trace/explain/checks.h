/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Declares each check of the table. A check returns what it found, or NULL. */
#ifndef RDMA_TRACE_CHECKS_H
#define RDMA_TRACE_CHECKS_H

#include "accesses.h"

/* Why a QP that the sender names took no packet, or NULL. */
struct finding *target_not_ready(struct send_trouble *t, const struct connection *target);
/* The least memory that the queues of a failed create call take. */
double queue_bytes(const struct event *e);
/* A send has gone unanswered for long, and the port has tried it again and again. */
bool is_retried_in_vain(const struct send_trouble *t);
/* Whether the network must have lost the packets, given that the two ends agree. */
bool is_lost_between(const struct send_trouble *t);
/* Whether the process has a connection to or from a port that loses packets. */
bool waits_on_lossy_link(const struct inquiry *q, const struct process *process);

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
#define CHECK(kind, triggers, function, cause, rank)                \
	_Static_assert(!((triggers) & ~kind##_triggers),            \
		       #function " has a trigger of another kind"); \
	struct finding *function(struct kind##_trouble *t);
#define EACH(item, triggers, function, cause, rank)                 \
	_Static_assert(!((triggers) & ~send_triggers),              \
		       #function " has a trigger of another kind"); \
	struct finding *function(struct send_trouble *t, const struct item *);
#include "table.h"
#undef CHECK
#undef EACH
#pragma GCC diagnostic pop

#endif
