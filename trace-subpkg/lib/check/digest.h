/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A quick sum of a buffer, which stays in the process, and a keyed one that may leave it. */
#ifndef RDMA_TRACE_CHECK_DIGEST_H
#define RDMA_TRACE_CHECK_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SUM_LANES 4
#define SUM_STRIPE (SUM_LANES * sizeof(uint64_t))

/* Begins as zeros. The result is the same however the bytes are split, and on any host. */
struct sum {
	uint64_t lanes[SUM_LANES], length;
	uint8_t rest[SUM_STRIPE];
};

void sum_add(struct sum *sum, const void *bytes, size_t size);
uint64_t sum_end(struct sum *sum);

/* Returns false if the text is no key. */
bool digest_set_key(const char *text);
uint32_t digest_key_id(void);
/* Never 0. Without the key it tells nothing, not even that two messages were alike. */
uint32_t digest_of_message(uint64_t sum, uint64_t message);

#endif
