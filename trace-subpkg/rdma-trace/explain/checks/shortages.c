// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* limit-exceeded: the process cannot map the memory that a new object needs. */
#include "explain/checks.h"

/* A call makes several mappings, and takes them back when one fails. */
#define MAPPINGS_OF_A_CALL 8
/* malloc() asks for this much where it cannot grow its heap. */
#define MALLOC_STEP (1 << 20)

struct finding *too_many_mappings(struct event_trouble *t)
{
	int64_t mappings = NUMBER(t->event, mappings), most = NUMBER(t->event, max_mappings);

	if (most <= 0 || mappings < most - MAPPINGS_OF_A_CALL)
		return NULL;
	/* The list of mappings has a line or two that do not count. */
	return found(
		t->event, "the process has {0}, and vm.max_map_count allows {1}",
		"See in /proc/PID/maps what they are: each range that is kept from children, by "
		"ibv_fork_init or MADV_DONTFORK, splits a mapping until it is given back. "
		"`sysctl vm.max_map_count` raises the limit.",
		COUNT(MIN(mappings, most), "mapping"), INT(most));
}

struct finding *no_address_space(struct event_trouble *t)
{
	int64_t space = NUMBER(t->event, spare_address_space), data = NUMBER(t->event, spare_data);
	/* Sizes are rounded up to a power of two. */
	double needed = MALLOC_STEP + 2 * queue_bytes(t->event);
	bool lacks_space = space >= 0 && (double)space < needed;

	if (NUMBER(t->event, error) != ENOMEM ||
	    (!lacks_space && (data < 0 || (double)data >= needed)))
		return NULL;
	return found_variant(
		lacks_space, t->event,
		"the call needs memory, and the process has only {0} left of its {1}",
		"Raise the limit with `ulimit {2}`, or where the scheduler sets it.",
		BYTES(lacks_space ? space : data),
		STR(lacks_space ? "address space (RLIMIT_AS)" : "data size (RLIMIT_DATA)"),
		STR(lacks_space ? "-v" : "-d"));
}
