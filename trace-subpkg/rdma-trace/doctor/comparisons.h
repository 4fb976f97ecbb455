/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The self-test's verdicts: what the tool said of each run, against what the run did. */
#ifndef RDMA_TRACE_DOCTOR_COMPARISONS_H
#define RDMA_TRACE_DOCTOR_COMPARISONS_H

#include "providers/provider.h"
#include "runs.h"

/* False, after a verdict that says why, unless the run was done. */
bool require_run(const char *check, const struct run *run);
void compare_events(const struct run *healthy);
void compare_recorded_cause(const struct run *run);
/* These take all runs, by their enum case_id. */
void compare_dumps(const struct run *runs, const struct provider *provider);
/* assumptions.c */
void try_assumptions(const struct run *runs, const struct provider *provider);

#endif
