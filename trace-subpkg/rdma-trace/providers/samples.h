/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows a target's direct queues over time. A process has one target. */
#ifndef RDMA_TRACE_PROVIDERS_SAMPLES_H
#define RDMA_TRACE_PROVIDERS_SAMPLES_H

#include "target/capture.h"

/* Adds an event for each queue that has changed, and for each new error. False if it has ended. */
bool samples_add_changes(const struct target *target, FILE *capture);

#endif
