/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One end of `faulty`: its objects, made and connected as its knobs say. */
#ifndef TESTS_SIDE_H
#define TESTS_SIDE_H

#include "knobs.h"

/* What the two ends tell each other. */
struct card {
	union ibv_gid gid;
	uint16_t lid;
	uint64_t addr;
	uint32_t qp_num, psn, rkey;
};

struct side {
	struct knobs knobs;
	int socket;
	struct ibv_context *context;
	struct ibv_pd *pd, *other_pd;
	struct ibv_cq *cq;
	struct ibv_srq *srq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	struct ibv_mw *mw;
	struct ibv_ah *ah;
	uint32_t lkey;
	struct card own, peer;
	/* The region is the middle third. */
	char memory[3 * REGION_SIZE] __attribute__((aligned(8)));
};

void side_open(struct side *side);
/* Swaps cards with the peer. Returns false if that has gone. */
bool side_meet(struct side *side);
void side_connect(struct side *side);
void side_invalidate_window(struct side *side);
void side_close(struct side *side);

#endif
