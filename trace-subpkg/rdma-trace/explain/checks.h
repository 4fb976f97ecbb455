/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Declares each check of the table. A check returns what it found, or NULL. */
#ifndef RDMA_TRACE_CHECKS_H
#define RDMA_TRACE_CHECKS_H

#include "trouble.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
#define CHECK(kind, triggers, function, cause, rank)                \
	_Static_assert(!((triggers) & ~kind##_triggers),            \
		       #function " has a trigger of another kind"); \
	struct finding *function(struct kind##_trouble *t);
#include "table.h"
#undef CHECK
#pragma GCC diagnostic pop

#endif
