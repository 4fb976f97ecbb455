/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef BENCH_CONTROL_H
#define BENCH_CONTROL_H

#include <infiniband/verbs.h>

/* Prints the nanoseconds of each control verb, as members of a JSON object. */
void time_control_verbs(struct ibv_context *context);

#endif
