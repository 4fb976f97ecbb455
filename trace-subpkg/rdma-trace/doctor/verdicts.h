/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The outcome of each of doctor's checks, as a line or in JSON. */
#ifndef RDMA_TRACE_VERDICTS_H
#define RDMA_TRACE_VERDICTS_H

#include "system/fault.h"

void verdicts_begin(bool as_json);
void verdict_ok(const char *check, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For a check that depends on a broken link. */
void verdict_skipped(const char *check, const char *why);
/* These two clear the fault. A warning does not stop a recording. */
void verdict_warning(const char *check, struct fault *fault);
void verdict_broken(const char *check, struct fault *fault);
bool verdicts_any_broken(void);
/* Returns the exit status. */
int verdicts_end(void);

#endif
