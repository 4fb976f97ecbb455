/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MAPPING_H
#define RDMA_TRACE_MAPPING_H

#include "sites.h"

/* Fills in what memory lay behind a registration that failed with this error. */
void describe_mapping(struct rdma_core_verbs_reg_mr *e, int error);

/* A line of /proc/self/maps. The path is "" if there is none, and may be cut short. */
struct mapping {
	uint64_t start, end, offset, device, inode;
	const char *permissions, *path;
};

/* Returns whether to go on. */
typedef bool mapping_visitor(const struct mapping *mapping, void *context);
/* In the order of their addresses. False if they could not be read. */
bool mappings_visit(mapping_visitor *visit, void *context);

#endif
