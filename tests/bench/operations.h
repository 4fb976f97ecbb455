/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The data-path calls that the benchmark measures. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "endpoint.h"

/* The most runs of an operation between its prepare() and finish(). */
#define BATCH 256
#define OPERATIONS 7

struct __attribute__((aligned(128))) worker {
	struct endpoint ep;
	struct ibv_sge sge;
	struct ibv_send_wr send;
	struct ibv_recv_wr recv;
	struct ibv_wc wc;
};

struct operation {
	const char *name;
	void (*prepare)(struct worker *w, int runs);
	/* Returns false if it has to be tried again. */
	bool (*run)(struct worker *w);
	void (*finish)(struct worker *w, int runs);
};

extern const struct operation operations[OPERATIONS];

void worker_open(struct worker *w, struct ibv_context *context);
/* One post_send and one completion for each request. */
void worker_exchange(struct worker *w, int requests);

#endif
