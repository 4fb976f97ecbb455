/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Several cases in one run, because a process takes long to register with LTTng. */
#ifndef TESTS_CASES_H
#define TESTS_CASES_H

#include <stdbool.h>

/*
 * Calls run() for each stretch of words between commas, and returns the OR of
 * its results. Where there are several, it prints "mark SECONDS" around each.
 */
int run_cases(char **words, bool marks, int (*run)(char **words));

struct named_case {
	const char *name;
	int (*run)(void);
};
/* clang-format off */
#define CASE(name) { #name, name }
/* clang-format on */

/* The list ends with {}. Ends the program if it has no such case. */
const struct named_case *find_case(const struct named_case *cases, const char *name);

#endif
