/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One process of a dump. */
#ifndef RDMA_TRACE_DUMPED_H
#define RDMA_TRACE_DUMPED_H

#include "look.h"
#include "system/errand.h"
#include "system/identity.h"

struct dumped {
	struct look look;
	struct identity identity;
	struct errand errand;
	/* What the errand found, or NULL. */
	GBytes *sheet;
};

/* save.c. Call before the first look. */
void save_begin(const char *folder);
/* Writes the trace and its notes. all holds struct dumped. */
bool save_dump(const char *folder, const GPtrArray *all, struct fault *fault);

/* overview.c. A few lines on what each process has and does. */
void print_overview(const GPtrArray *all);

#endif
