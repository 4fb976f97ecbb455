/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What tells whether a call failed for a limit on the process's mappings. */
#ifndef RDMA_TRACE_SHORTAGE_H
#define RDMA_TRACE_SHORTAGE_H

#include <stdint.h>

/* Each is absent unless errno speaks of a shortage. Keeps errno. */
void describe_shortage(int32_t *mappings, int32_t *max_mappings, int64_t *spare_address_space,
		       int64_t *spare_data);

#define DESCRIBE_SHORTAGE(e)                                                             \
	describe_shortage(&(e)->mappings, &(e)->max_mappings, &(e)->spare_address_space, \
			  &(e)->spare_data)

#endif
