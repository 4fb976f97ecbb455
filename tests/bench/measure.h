/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The two ways to measure an operation. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "operations.h"

int64_t now_ns(void);
/* It sorts them. */
int64_t median_of(int64_t *times, size_t count);
/* The user-space instructions of one run, found by single-stepping. */
long count_instructions(const struct operation *op, struct worker *w);
/* The time of one run in ns: the mean within a batch, of the median batch. */
double time_operation(const struct operation *op, struct worker *w);

#endif
