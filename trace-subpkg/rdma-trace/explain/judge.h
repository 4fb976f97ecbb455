/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_JUDGE_H
#define RDMA_TRACE_JUDGE_H

#include "trouble.h"

/* Walks the table, and files what the first check finds. NULL if none finds anything. */
struct finding *judge(struct trouble *t);

#endif
