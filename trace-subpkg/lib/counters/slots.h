/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Hands out slots of shared memory. */
#ifndef RDMA_TRACE_SLOTS_H
#define RDMA_TRACE_SLOTS_H

#include <trace-subpkg/abi/counters.h>

enum slots_mode {
	SLOTS_OFF,
	/* For a tool that has attached, and reads this process's memory. */
	SLOTS_PRIVATE,
	/* The mode "counters". It is never left. */
	SLOTS_SHARED
};

/* With the objects locked. */
void slots_set_mode(enum slots_mode wanted);

/*
 * These need the objects locked. A slot is zeroed, and hidden until it is
 * shown. There is none unless counters are wanted and there is room. Its memory
 * stays mapped, so a thread that counts a late completion does no harm.
 */
struct counters_slot *slot_take(void);
void slot_show(struct counters_slot *slot, enum slot_kind kind, int64_t id, const char *dev,
	       uint32_t number);
void slot_give_back(struct counters_slot *slot);

/* In a forked child: what it inherited stays its parent's. */
void slots_forget(void);

#endif
