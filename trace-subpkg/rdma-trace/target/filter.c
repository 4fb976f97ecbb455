// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Runs classic BPF on values that may be unknown. A branch on one goes both ways. Jumps go only
 * forwards, so one pass sees every way into an instruction before the instruction itself.
 */
#include "filter.h"

#include <linux/seccomp.h>

#define UNKNOWN INT64_C(-1)

enum {
	A = BPF_MEMWORDS,
	X,
	CELLS
};

/* The scratch words and the two registers, each a uint32_t or UNKNOWN. */
struct machine {
	bool is_reached;
	int64_t cells[CELLS];
};

struct run {
	struct machine *before;
	size_t length;
	uint32_t arch;
	const struct attachment_call *call;
};

static int64_t data_word(const struct run *run, uint32_t offset)
{
	uint32_t place = (offset - offsetof(struct seccomp_data, args)) / sizeof(uint32_t);
	bool is_high = place % 2 == (G_BYTE_ORDER == G_LITTLE_ENDIAN);

	if (offset == offsetof(struct seccomp_data, nr))
		return run->call->number;
	if (offset == offsetof(struct seccomp_data, arch))
		return run->arch;
	if (offset < offsetof(struct seccomp_data, args) || place / 2 >= run->call->count ||
	    run->call->arguments[place / 2] == ANY)
		return UNKNOWN;
	return is_high ? 0 : run->call->arguments[place / 2];
}

static int64_t load(const struct run *run, const struct machine *m, const struct sock_filter *op)
{
	switch (BPF_MODE(op->code)) {
	case BPF_ABS:
		return data_word(run, op->k);
	case BPF_IMM:
		return op->k;
	case BPF_MEM:
		return m->cells[op->k % BPF_MEMWORDS];
	default:
		return UNKNOWN;
	}
}

/* Filters mask and seldom do more. An unknown result only makes the answer more careful. */
static int64_t compute(uint16_t code, int64_t a, int64_t b)
{
	if (BPF_OP(code) == BPF_AND && (!a || !b))
		return 0;
	if (a == UNKNOWN || b == UNKNOWN)
		return UNKNOWN;
	switch (BPF_OP(code)) {
	case BPF_AND:
		return a & b;
	case BPF_OR:
		return a | b;
	case BPF_ADD:
		return (uint32_t)(a + b);
	case BPF_SUB:
		return (uint32_t)(a - b);
	default:
		return UNKNOWN;
	}
}

static bool holds(uint16_t code, int64_t a, int64_t b)
{
	switch (BPF_OP(code)) {
	case BPF_JEQ:
		return a == b;
	case BPF_JGT:
		return a > b;
	case BPF_JGE:
		return a >= b;
	default:
		return a & b;
	}
}

static bool go_to(const struct run *run, uint64_t place, const struct machine *m)
{
	struct machine *there;

	if (place >= run->length)
		return false;
	there = &run->before[place];
	for (int i = 0; i < CELLS; i++)
		there->cells[i] = !there->is_reached || there->cells[i] == m->cells[i] ?
					  m->cells[i] :
					  UNKNOWN;
	there->is_reached = true;
	return true;
}

/* An errno of 0 fakes a success, such as a mapping at address 0. */
static bool is_harmless(int64_t result)
{
	uint32_t action = result & SECCOMP_RET_ACTION_FULL;

	return result != UNKNOWN && (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ||
				     (action == SECCOMP_RET_ERRNO && (result & SECCOMP_RET_DATA)));
}

/* False if the instruction can harm the thread. */
static bool step(const struct run *run, uint64_t place, const struct sock_filter *op)
{
	struct machine m = run->before[place++];
	int64_t a = m.cells[A], b = BPF_SRC(op->code) == BPF_X ? m.cells[X] : op->k;
	bool is_known = a != UNKNOWN && b != UNKNOWN;

	switch (BPF_CLASS(op->code)) {
	case BPF_LD:
	case BPF_LDX:
		m.cells[BPF_CLASS(op->code) == BPF_LD ? A : X] = load(run, &m, op);
		break;
	case BPF_ST:
	case BPF_STX:
		m.cells[op->k % BPF_MEMWORDS] = m.cells[BPF_CLASS(op->code) == BPF_ST ? A : X];
		break;
	case BPF_ALU:
		/* A division by zero ends the filter with 0, which kills. */
		if (BPF_OP(op->code) == BPF_DIV && b <= 0)
			return false;
		m.cells[A] = compute(op->code, a, b);
		break;
	case BPF_MISC:
		m.cells[A] = m.cells[X] = m.cells[BPF_MISCOP(op->code) == BPF_TAX ? A : X];
		break;
	case BPF_JMP:
		if (BPF_OP(op->code) == BPF_JA)
			return go_to(run, place + op->k, &m);
		if (is_known)
			return go_to(run, place + (holds(op->code, a, b) ? op->jt : op->jf), &m);
		return go_to(run, place + op->jt, &m) && go_to(run, place + op->jf, &m);
	default:
		return is_harmless(BPF_RVAL(op->code) == BPF_A ? a : op->k);
	}
	return go_to(run, place, &m);
}

bool filter_spares(const struct sock_filter *program, size_t length, uint32_t arch,
		   const struct attachment_call *call)
{
	g_autofree struct machine *before = g_new0(struct machine, length);
	struct run run = { before, length, arch, call };
	bool spares = go_to(&run, 0, &(struct machine){});

	for (size_t place = 0; spares && place < length; place++)
		spares = !before[place].is_reached || step(&run, place, &program[place]);
	return spares;
}

bool filters_spare(const GPtrArray *filters, uint32_t arch, const struct attachment_call *call)
{
	for (guint i = 0; i < filters->len; i++) {
		size_t size;
		const struct sock_filter *program = g_bytes_get_data(filters->pdata[i], &size);

		if (!filter_spares(program, size / sizeof(*program), arch, call))
			return false;
	}
	return true;
}
