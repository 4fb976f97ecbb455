/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The commands of mlx5's firmware. A mailbox is big-endian, and a field is its first bit and its width. */
#ifndef RDMA_TRACE_DIRECT_MAILBOX_H
#define RDMA_TRACE_DIRECT_MAILBOX_H

#include "verbs/wrap.h"

enum command {
	CREATE_MKEY = 0x200,
	CREATE_CQ = 0x400,
	CREATE_QP = 0x500,
	RST2INIT_QP = 0x502,
	INIT2RTR_QP = 0x503,
	RTR2RTS_QP = 0x504,
	RTS2RTS_QP = 0x505,
	SQERR2RTS_QP = 0x506,
	TO_ERR_QP = 0x507,
	TO_RST_QP = 0x50a,
	INIT2INIT_QP = 0x50e,
	SQD2RTS_QP = 0x511,
	CREATE_DCT = 0x710,
	CREATE_XRQ = 0x717,
	CREATE_RMP = 0x90c,
};

/* 0 beyond the mailbox's end. No field crosses a boundary of 64 bits. */
static inline uint64_t bits_at(const void *box, size_t size, unsigned int at, unsigned int width)
{
	const uint8_t *bytes = box;
	uint64_t value = 0;

	if (!box || at + width > 8 * size)
		return 0;
	for (unsigned int i = at / 8; i <= (at + width - 1) / 8; i++)
		value = value << 8 | bytes[i];
	return value >> -(at + width) % 8 & UINT64_MAX >> (64 - width);
}

/* Each reads the struct rdma_trace_command c. The others begin at a context within the command. */
#define IN(at, width) bits_at(c->in, c->in_size, at, width)
#define OUT(at, width) bits_at(c->out, c->out_size, at, width)
#define CQC(at, width) IN(0x80 + (at), width)
#define DCTC(at, width) IN(0x80 + (at), width)
#define MKC(at, width) IN(0x80 + (at), width)
#define QPC(at, width) IN(0xc0 + (at), width)
#define PATH(at, width) QPC(0xc0 + (at), width)

#define OPCODE IN(0, 16)
#define NEW_NUMBER ((uint32_t)OUT(0x48, 24))

/* modify.c. object is an id, and error is not 0. */
void command_failed(const struct device *device, int64_t object, const struct rdma_trace_command *c,
		    int64_t begun, int error);

#endif
