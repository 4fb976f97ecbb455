/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads a target's counters (abi/counters.h). */
#ifndef RDMA_TRACE_TARGET_SLOTS_H
#define RDMA_TRACE_TARGET_SLOTS_H

#include <stdio.h>

#include "target.h"

/* Otherwise its counters are what an earlier tool left. */
bool live_slots_are_counting(const struct target *target);
/* Writes the part of each segment that is in use, one after the other. */
void live_slots_copy(const struct target *target, FILE *to);

#endif
