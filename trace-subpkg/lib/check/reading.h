/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads the program's buffers, which it may have unmapped: see reading.c. */
#ifndef RDMA_TRACE_CHECK_READING_H
#define RDMA_TRACE_CHECK_READING_H

#include "digest.h"
#include "regions.h"

/* A scatter entry, at the address that the program sees. */
struct piece {
	struct region *region;
	/* The region's, when the request was posted. */
	uint64_t serial;
	struct range range;
};

/* These two return false if the bytes cannot be read. */
bool sum_piece(struct sum *sum, const struct piece *piece);
bool sum_copy(struct sum *sum, struct range range);

#endif
