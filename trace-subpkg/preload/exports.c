// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The preload's entries, and its ways on to the libraries. */
#include <errno.h>

#include "preload.h"

/* Only a weak reference, or a look-up that we did not see, leads to a function that is not there. */
static void *no_object(void)
{
	errno = EOPNOTSUPP;
	return NULL;
}

static int no_success(void)
{
	errno = EOPNOTSUPP;
	return -1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALL(library, result, name, parameters, arguments)                               \
	__attribute__((visibility("default"))) result(name) parameters;                  \
	result(name) parameters                                                          \
	{                                                                                \
		any_function missing = __builtin_types_compatible_p(result, int) ?       \
					       (any_function)no_success :                \
					       (any_function)no_object;                  \
		any_function target =                                                    \
			target_for(CALL_##name, __builtin_return_address(0)) ?: missing; \
                                                                                         \
		return ((typeof(name##_traced) *)target)arguments;                       \
	}                                                                                \
	result name##_untraced parameters                                                \
	{                                                                                \
		return ((typeof(name##_traced) *)real_calls[CALL_##name])arguments;      \
	}
#include "calls.h"
/* NOLINTEND(bugprone-macro-parentheses) */
