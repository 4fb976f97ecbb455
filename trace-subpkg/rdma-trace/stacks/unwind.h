/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turns a copy of a thread's registers and stack into places in modules, with libdwfl. */
#ifndef RDMA_TRACE_STACKS_UNWIND_H
#define RDMA_TRACE_STACKS_UNWIND_H

#include <elfutils/libdwfl.h>

#include "module.h"

#define COPIED_STACK (32 * 1024)

/* DWARF's numbers for the registers. */
#ifdef __x86_64__
#define REGISTER_FP 6
#define REGISTER_SP 7
#define KEPT_BY_CALLEES (1 << 3 | 1 << REGISTER_FP | 0xf << 12)
#else
#define REGISTER_FP 29
#define REGISTER_SP 31
#define KEPT_BY_CALLEES (0x7ff << 19)
#endif

struct thread_copy {
	uint64_t pc, registers[32];
	/* A bit for each of those that is known. */
	uint32_t known;
	/* From the stack pointer on. Frames beyond it change seldom, and are read as needed. */
	size_t size;
	char stack[COPIED_STACK];
};

struct unwound {
	/* Its index in the unwinder's modules, and the address as that counts them. */
	uint32_t module;
	uint64_t offset;
	/* Of the data in this frame and in all its callers. */
	uint64_t digest;
	uint64_t pc, sp;
	bool has_fp;
};

struct unwinder {
	const struct target *target;
	Dwfl *dwfl;
	GArray *mappings;
	/* Of struct module, as they were first needed. The first stands for code in none. */
	GPtrArray *modules;
	const struct thread_copy *copy;
	GArray *frames;
};

/* It lasts as long as the subprocess. */
struct unwinder *unwinder_new(const struct target *target);
/* An array of struct unwound, innermost first. Unreference it. */
GArray *unwind(struct unwinder *unwinder, struct thread_copy *copy);
/*
 * How much of the range may be read on a guess. What follows a stack may be a device's memory, or
 * shared memory whose newly mapped pages would look like traffic.
 */
size_t unwinder_reach(const struct unwinder *unwinder, uint64_t address, size_t size);
/* Reads from the copy where that has the address, and otherwise from the target. */
bool unwinder_read(const struct unwinder *unwinder, uint64_t address, void *to, size_t size);

/* frame_pointer.c. The frame pointer of the frame at which unwinding ended, or 0. */
uint64_t find_frame_pointer(const struct unwinder *unwinder, const struct unwound *last);

#endif
