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

#endif
