/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The entries of a data path verb. The host's tables hold bare function pointers,
 * so an entry that needs no look-up must be a function of its own for each real
 * function. That is why a macro writes them.
 *
 *	VERB_0 to VERB_3	while dormant, for the first four real functions
 *	VERB			with a back end or a mode, for the first real function
 *	open_VERB		the same with an LTTng that was not asked for: it notices a tool
 *	any_VERB		for all others: it asks the object
 */
#ifndef RDMA_TRACE_ENTRIES_H
#define RDMA_TRACE_ENTRIES_H

#include "attach.h"

#define DORMANT_ENTRIES 4

typedef void (*any_function)(void);

/* Returns whether the variable holds real, after giving it that if it was free. */
static inline bool claim_entry(any_function *variable, any_function real)
{
	/* Other threads read it plainly, so it is not touched once it is set. */
	any_function found = __atomic_load_n(variable, __ATOMIC_ACQUIRE);

	return (!found && __atomic_compare_exchange_n(variable, &found, real, false,
						      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) ||
	       found == real;
}

/* Returns the entry's place in the order above. */
static inline int choose_entry(any_function *reals, any_function real)
{
	enum wrapper_kind kind = __atomic_load_n(&wrapper_kind, __ATOMIC_RELAXED);

	for (int i = 0; kind == WRAPPERS_DORMANT && i < DORMANT_ENTRIES; i++)
		if (claim_entry(&reals[i], real))
			return i;
	if (kind == WRAPPERS_DORMANT || !claim_entry(&reals[DORMANT_ENTRIES], real))
		return DORMANT_ENTRIES + 2;
	return DORMANT_ENTRIES + (kind == WRAPPERS_OPEN);
}

/* clang-format off */
#define DORMANT_ENTRY(i, type, verb, parameters, ...) \
	static type verb##_##i parameters \
	{ \
		if (is_awake()) \
			return any_##verb(__VA_ARGS__); \
		return verb##_reals[i](__VA_ARGS__); \
	}

/* Needs traced_VERB(), which takes the real function last. The rest name the parameters. */
#define DATA_PATH(type, verb, idle, real, parameters, ...) \
	static type (*verb##_reals[DORMANT_ENTRIES + 1]) parameters; \
	static __attribute__((noinline)) type any_##verb parameters \
	{ \
		attachment_poll(); \
		return traced_##verb(__VA_ARGS__, real); \
	} \
	static type verb parameters \
	{ \
		if (idle) \
			return verb##_reals[DORMANT_ENTRIES](__VA_ARGS__); \
		if (is_awake()) \
			return any_##verb(__VA_ARGS__); \
		return traced_##verb(__VA_ARGS__, verb##_reals[DORMANT_ENTRIES]); \
	} \
	static type open_##verb parameters \
	{ \
		if (is_awake()) \
			return any_##verb(__VA_ARGS__); \
		return verb(__VA_ARGS__); \
	} \
	DORMANT_ENTRY(0, type, verb, parameters, __VA_ARGS__) \
	DORMANT_ENTRY(1, type, verb, parameters, __VA_ARGS__) \
	DORMANT_ENTRY(2, type, verb, parameters, __VA_ARGS__) \
	DORMANT_ENTRY(3, type, verb, parameters, __VA_ARGS__) \
	static type (*const verb##_entries[]) parameters = { \
		verb##_0, verb##_1, verb##_2, verb##_3, verb, open_##verb, any_##verb \
	}

#define WRAP_DATA_PATH(place, verb) \
	do { \
		if (place) \
			(place) = verb##_entries[choose_entry((any_function *)verb##_reals, \
							      (any_function)(place))]; \
	} while (0)
/* clang-format on */

#endif
