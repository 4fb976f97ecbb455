/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows each request from its post to the completion that ends it. */
#ifndef RDMA_TRACE_CHECK_REQUESTS_H
#define RDMA_TRACE_CHECK_REQUESTS_H

#include "queues.h"

void send_posted(const struct rdma_core_verbs_post_send *e);
void receive_posted(const struct rdma_core_verbs_post_recv *e);
void shared_receive_posted(const struct rdma_core_verbs_post_srq_recv *e);
void request_completed(const struct rdma_core_verbs_completion *e);
void request_failed(const struct rdma_core_verbs_completion_failed *e);
/* Looks for changes to the sends that the CQ has yet to complete. It was empty after that time. */
void sweep(struct checked_cq *cq, int64_t empty_after);

#endif
