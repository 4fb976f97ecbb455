/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Stacks in words. */
#ifndef RDMA_TRACE_EXPLAIN_STACK_WORDS_H
#define RDMA_TRACE_EXPLAIN_STACK_WORDS_H

#include "model/threads.h"

/* "MPI_Allreduce < step (app.c:40) < main (app.c:52)", from that frame outwards. */
void write_stack(GString *out, const struct frame *frame);
/* Such as "doing I/O". */
const char *activity_in_words(enum activity activity);

#endif
