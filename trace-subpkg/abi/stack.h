/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The stack that a ring record with RING_WITH_STACK begins with: a uint16_t size, and then its
 * places, innermost first. A place whose module is new is followed by that module's fingerprint
 * and path, so that it can be named after the process has gone.
 */
#ifndef RDMA_TRACE_ABI_STACK_H
#define RDMA_TRACE_ABI_STACK_H

#include <stdint.h>
#include <string.h>

#define STACK_MAX_SIZE 1280
#define STACK_MAX_PLACES 32

struct stack_place {
	/* Within the call instruction, as the module's ELF file counts addresses. */
	uint64_t offset;
	/* From 0, in the order in which they appear. */
	uint8_t module;
} __attribute__((packed));

/* These first bytes of an ELF file hold its headers and its build id, and are mapped unchanged. */
#define FINGERPRINT_SIZE 1024

static inline uint64_t digest_add(uint64_t digest, uint64_t word)
{
	digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return digest ^ digest >> 29;
}

/* Of whole words. */
static inline uint64_t digest_of(uint64_t digest, const void *bytes, size_t size)
{
	for (uint64_t word; size >= sizeof(word); size -= sizeof(word)) {
		memcpy(&word, (const char *)bytes + size - sizeof(word), sizeof(word));
		digest = digest_add(digest + 1, word);
	}
	return digest;
}

static inline uint64_t fingerprint_of(const void *start)
{
	return digest_of(0, start, FINGERPRINT_SIZE);
}

#endif
