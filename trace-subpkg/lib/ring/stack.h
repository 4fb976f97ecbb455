/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The calling thread's return addresses, as abi/stack.h lays them out. */
#ifndef RDMA_TRACE_RING_STACK_H
#define RDMA_TRACE_RING_STACK_H

#include <trace-subpkg/abi/stack.h>

/* Call as the process joins a ring. */
void stack_prepare(void);
/* Returns the size, which is 0 for no stack. It takes no lock, and makes no system call. */
size_t stack_take(char to[STACK_MAX_SIZE]);

#define STACK_MAX_SLOTS 20

/* Where on the stack the return addresses above a frame lie, and what they are. */
struct return_slots {
	const void *above;
	unsigned int count;
	struct return_slot {
		const uintptr_t *at;
		uintptr_t address;
	} slot[STACK_MAX_SLOTS];
};

/* Set `above` and clear the rest first. */
void stack_find_slots(struct return_slots *slots);

#endif
