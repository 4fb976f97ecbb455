/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Declares each check of the table. A check returns what it found, or NULL. */
#ifndef RDMA_TRACE_CHECKS_H
#define RDMA_TRACE_CHECKS_H

#include "accesses.h"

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
