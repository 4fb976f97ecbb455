/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Declares each check of the table. A check returns what it found, or NULL. */
#ifndef RDMA_TRACE_CHECKS_H
#define RDMA_TRACE_CHECKS_H

#include "accesses.h"

/* Why a QP that the sender names took no packet, or NULL. */
struct finding *target_not_ready(struct send_trouble *t, const struct connection *target);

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
