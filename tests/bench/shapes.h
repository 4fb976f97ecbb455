/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Requests and their completions as programs really make them, on the memory-backed mlx5. */
#ifndef BENCH_SHAPES_H
#define BENCH_SHAPES_H

#include "endpoint.h"

void shapes_open(struct ibv_context *context);
/* Prints the nanoseconds of a request in each shape, as a JSON object that is still open. */
void shapes_time(void);

#endif
