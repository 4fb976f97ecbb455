/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The functions that the wrappers stand in for. */
#ifndef RDMA_TRACE_REAL_H
#define RDMA_TRACE_REAL_H

#include <stdbool.h>

#include <infiniband/verbs.h>

#include <trace_config.h>

#include <libibverbs/trace_abi2.h>
#include <trace-subpkg/newer_constants.h>

/* abi1.c: what a shim of ABI 1 does not offer, for each release that had one. */
extern const struct rdma_trace_verbs2 abi1_verbs_56, abi1_verbs_65;

typedef void (*any_function)(void);

/*
 * A data path verb has two entries. One serves the first real function that was
 * seen, which it finds in a variable, so idle it needs no look-up. The other
 * serves any provider or kind of queue, and asks the object. Returns whether
 * the first will do.
 */
static inline bool is_usual(any_function *usual, any_function real)
{
	/* Other threads read it plainly, so it is not touched once it is set. */
	any_function found = __atomic_load_n(usual, __ATOMIC_ACQUIRE);

	return (!found && __atomic_compare_exchange_n(usual, &found, real, false, __ATOMIC_ACQ_REL,
						      __ATOMIC_ACQUIRE)) ||
	       found == real;
}

/* Puts on verb(), which calls usual_verb, or else any_verb(). */
#define WRAP_DATA_PATH(place, verb)                                                                \
	do {                                                                                       \
		if (place)                                                                         \
			(place) = is_usual((any_function *)&usual_##verb, (any_function)(place)) ? \
					  (verb) :                                                 \
					  any_##verb;                                              \
	} while (0)

#endif
