/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MAPPING_H
#define RDMA_TRACE_MAPPING_H

#include "sites.h"

/* Fills in what memory lay behind a registration that failed with this error. */
void describe_mapping(struct rdma_core_verbs_reg_mr *e, int error);

#endif
