/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Rings that a program works on without verbs, decoded by the layouts that the hardware fixes. The
 * tool reads them from outside. The library reads them while recording, just before they go.
 * Entries hold inline data, and none of that is passed on.
 */
#ifndef RDMA_TRACE_ABI_DIRECT_H
#define RDMA_TRACE_ABI_DIRECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A request of mlx5 takes 1 to 16 blocks. A doorbell record counts them, and wraps at 65536. */
#define DIRECT_BLOCK 64
#define DIRECT_MOST_BLOCKS 16

enum direct_layout {
	DIRECT_MLX5,
	DIRECT_EFA
};

/* A CQ, or the send queue of a QP. It follows the record in an OBJECT_DIRECT. */
struct direct_ring {
	/* 0 if there is nothing to read. */
	uint64_t entries;
	/* Of the doorbell record's word for this ring, or 0. */
	uint64_t doorbell;
	uint32_t count, stride;
	/* As the firmware numbers the object. */
	uint32_t number;
	/* A QP's enum ibv_qp_type, and whether it has been reset. */
	uint32_t qp_type;
	uint8_t was_reset;
	uint8_t layout;
	/* It has no verbs object. */
	uint8_t is_devx;
} __attribute__((aligned(8)));

/* It must fail, and not fault, on memory that the processor cannot read. */
struct direct_memory {
	bool (*read)(const void *context, uint64_t address, void *to, size_t size);
	const void *context;
};

struct direct_completion {
	uint32_t qp_num;
	/* On mlx5, the first block of its request. */
	uint16_t index;
	bool is_receive;
	/* Neither a success, a flush, nor an error that the program retries as a matter of course. */
	bool is_error;
	/* An enum ibv_wc_status. The syndrome may be -1. */
	int32_t status, syndrome;
	uint32_t vendor_err;
};

/* A number that is not known is -1, and such a GID is all zeros. */
struct direct_target {
	int32_t qp_num, lid;
	uint8_t gid[16];
};

#define DIRECT_NO_TARGET ((struct direct_target){ .qp_num = -1, .lid = -1 })

struct direct_request {
	uint32_t blocks;
	bool is_signalled;
	/* An enum ibv_wr_opcode. Each of these may be -1. */
	int32_t opcode;
	int64_t length, remote_addr, rkey, local_addr, local_length, lkey;
	struct direct_target target;
};

struct direct_position {
	/* How many entries the device has written, modulo twice the ring's count. */
	uint32_t written;
	/* How many of them are still there. */
	uint32_t kept;
};

bool direct_find_position(const struct direct_memory *memory, const struct direct_ring *cq,
			  struct direct_position *position);

/* Calls see() for the count entries before end, oldest first. False if one cannot be decoded. */
bool direct_completions(const struct direct_memory *memory, const struct direct_ring *cq,
			uint32_t end, uint32_t count,
			void (*see)(const struct direct_completion *completion, void *data),
			void *data);

/* A send queue's count of blocks, or a CQ's count of polled entries. */
bool direct_doorbell(const struct direct_memory *memory, const struct direct_ring *ring,
		     uint32_t *value);

/* The size of the request of this QP that begins at the block, or 0 if none does. */
uint32_t direct_request_blocks(const void *block, uint32_t qp_num, uint16_t index);
/* blocks holds all of it. */
void direct_decode_request(const void *blocks, uint32_t qp_type, struct direct_request *request);
bool direct_read_blocks(const struct direct_memory *memory, const struct direct_ring *qp,
			uint16_t first, uint32_t count, void *to);

/* As the record of direct_error, which the two sides lay out alike. qp may be NULL. */
struct rdma_core_verbs_direct_error;
void direct_describe_error(const struct direct_memory *memory, const struct direct_ring *qp,
			   const struct direct_completion *completion,
			   struct rdma_core_verbs_direct_error *e, char *gid_text);

/* Empty for a target with no GID. text has room for INET6_ADDRSTRLEN. */
const char *direct_gid_text(const struct direct_target *target, char *text);

#endif
