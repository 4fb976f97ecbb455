/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a process runs with: its libraries, its ports and its variables. */
#ifndef RDMA_TRACE_MODEL_SETTINGS_H
#define RDMA_TRACE_MODEL_SETTINGS_H

#include "model.h"

#define SETTING_NOT_SET "not set"

struct setting_value {
	/* Interned. Several ports' values are joined. */
	const char *text;
	GPtrArray *processes;
};

struct setting {
	/* Such as "firmware" or "NCCL_ALGO"; interned. */
	const char *name;
	/* Of struct setting_value, the commonest first; and how many processes they have in all. */
	GPtrArray *values;
	unsigned int count;
};

/* An array of struct setting, by name. A process is left out of those that are not known for it. */
GPtrArray *settings_of(const struct model *model, const GPtrArray *processes);
/* Whether each rank, or each host, is meant to have its own. */
bool differs_by_design(const struct setting *setting);

#endif
