/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Names for things, as they stand in a sentence. They live as long as the inquiry. */
#ifndef RDMA_TRACE_EXPLAIN_WORDS_H
#define RDMA_TRACE_EXPLAIN_WORDS_H

#include "inquiry.h"

/* "process 812", with " on HOST" if there are several hosts. */
const char *process_name(struct inquiry *q, const struct process *process);
/* "QP 17", and whose it is if that is not the process of `from`. */
const char *qp_name(struct inquiry *q, const struct connection *of, const struct connection *from);
/* "QP 17", "a completion queue". */
const char *object_name(struct inquiry *q, const struct object *object);
/* "QP 17's write, wr_id 9," */
const char *request_name(struct inquiry *q, const struct connection *connection,
			 const struct request *request);
/* "1 receive", "2 receives". */
const char *counted(struct inquiry *q, uint64_t count, const char *noun);
/* The label of an enumeration's value in the event, or its number. */
const char *label_of(struct inquiry *q, const struct event *event, const char *field);
/* "ibv_reg_mr failed with ENOMEM (Cannot allocate memory)" */
const char *failed_call(struct inquiry *q, const struct event *event);
/* "wr_id 9 completed with IBV_WC_RETRY_EXC_ERR (transport retry counter exceeded)" */
const char *failed_completion(struct inquiry *q, const struct event *completion);
/* "a, b and c". */
const char *listed(struct inquiry *q, const GPtrArray *items);
const char *state_name(int32_t state);

#endif
