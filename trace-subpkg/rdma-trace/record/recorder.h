/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The recorder's life, from making the session to cleaning up. See front.h. */
#ifndef RDMA_TRACE_RECORDER_H
#define RDMA_TRACE_RECORDER_H

#include "plan.h"

void recorder_run(const struct plan *plan);

#endif
