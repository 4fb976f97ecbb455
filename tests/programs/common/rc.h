/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What test programs share: checked calls, and RC queue pairs on the guest's device. */
#ifndef TESTS_RC_H
#define TESTS_RC_H

#include <err.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <infiniband/verbs.h>

#define GID_INDEX 1
#define QUEUE_DEPTH 16
#define MAX_SGE 8
#define ALL_ACCESS                                                                   \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_ATOMIC)

/* The value of expr, which must be true. */
#define must(expr)                                                      \
	({                                                              \
		__auto_type value_ = (expr);                            \
		if (!value_)                                            \
			err(1, "%s:%d: %s", __FILE__, __LINE__, #expr); \
		value_;                                                 \
	})

/* Two connected QPs of one device. They share everything else. */
struct loop {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_qp *sender, *receiver;
	char buffer[4096] __attribute__((aligned(8)));
};

/* Call the first before any thread starts. The second prints {"pause": N}, and awaits SIGUSR1. */
void prepare_pauses(void);
void pause_for_signal(void);

struct ibv_context *open_first_device(void);
struct ibv_ah_attr path_to_self(struct ibv_context *context);
struct sockaddr_in own_address(struct ibv_context *context, uint16_t port);
struct ibv_qp_cap default_caps(void);
struct ibv_qp *create_rc(struct ibv_pd *pd, struct ibv_cq *cq);
void connect_rc(struct ibv_qp *qp, uint32_t peer_qp_num);
void connect_rc_retrying(struct ibv_qp *qp, uint32_t peer_qp_num, uint8_t rnr_retry);
struct ibv_wc next_completion(struct ibv_cq *cq);

void loop_open(struct loop *loop);
void loop_close(struct loop *loop);
struct ibv_sge loop_sge(struct loop *loop, size_t offset, uint32_t length);
/* One RDMA write of 64 bytes; the second also awaits its completion. */
void loop_post_write(struct loop *loop, uint64_t wr_id);
void loop_write(struct loop *loop, uint64_t wr_id);

#endif
