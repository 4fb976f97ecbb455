/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The first lines of a dump's verdict: whether each job moves, and what to dump next. */
#ifndef RDMA_TRACE_EXPLAIN_PROGRESS_WORDS_H
#define RDMA_TRACE_EXPLAIN_PROGRESS_WORDS_H

#include "inquiry.h"

/* Returns whether it spoke of a job that may hang, of which "No findings" would say too little. */
bool print_progress(const struct inquiry *q);

#endif
