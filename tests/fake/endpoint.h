/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A QP that is its own peer, with all it needs, on a fake or a real device. */
#ifndef FAKE_ENDPOINT_H
#define FAKE_ENDPOINT_H

#include <stdbool.h>

#include <infiniband/verbs.h>

#define ENDPOINT_BUFFER_SIZE 65536
#define ENDPOINT_QKEY 0x1234
#define ENDPOINT_SL 3
#define ENDPOINT_TRAFFIC_CLASS 0x68

struct endpoint_options {
	unsigned int depth;
	bool datagram; /* UD in place of RC; efa has only UD and, direct, SRD */
	bool direct;   /* make the CQ and QP with the provider's own calls */
	bool plain;    /* make them with ibv_create_cq() and ibv_create_qp() */
	bool bare_cq;  /* ask for none of the optional completion fields */
	bool srq;
};

struct endpoint {
	struct endpoint_options options;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_mr *mr;
	struct ibv_cq *cq;
	struct ibv_cq_ex *cq_ex; /* NULL if plain */
	struct ibv_srq *srq;
	struct ibv_ah *ah; /* NULL if connected */
	struct ibv_qp *qp;
	struct ibv_qp_ex *qp_ex; /* NULL if plain */
};

/* These end the program with a message when they fail. */
void *endpoint_must(void *object, const char *what);
struct ibv_device *endpoint_find_device(const char *name);
void endpoint_open(struct endpoint *ep, struct ibv_context *context,
		   const struct endpoint_options *options);
void endpoint_close(struct endpoint *ep);

/* Steps of endpoint_open(), which leaves the QP ready to send. */
struct ibv_cq_ex *endpoint_create_cq_ex(const struct endpoint *ep);
struct ibv_qp *endpoint_create_qp(const struct endpoint *ep);
int endpoint_set_state(const struct endpoint *ep, enum ibv_qp_state state);

#endif
