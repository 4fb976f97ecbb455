// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "thunks.h"
#include "sites.h"

any_function thunk_for(any_function reals[THUNKS], const any_function thunks[THUNKS],
		       any_function real)
{
	int i;

	if (!real)
		return NULL;
	for (i = 0; i < THUNKS; i++) {
		any_function found = __atomic_load_n(&reals[i], __ATOMIC_ACQUIRE);

		if (!found && __atomic_compare_exchange_n(&reals[i], &found, real, false,
							  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
			return thunks[i];
		if (found == real)
			return thunks[i];
	}
	fire_untraced("object");
	return real;
}
