/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A case that runs as two processes, a client and a server, with or without its mistake. */
#ifndef TESTS_ENDS_H
#define TESTS_ENDS_H

#include "cases.h"
#include "rc.h"

#define END_MEMORY 65536UL
#define SLOT 1024UL
#define RETRY_FOREVER 7

struct remote {
	uint64_t addr;
	uint32_t rkey, qp_num;
};

/* This process's objects. */
extern struct end {
	bool server, fixed;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *send_cq, *recv_cq;
	struct ibv_mr *mr;
	struct ibv_qp *qp;
	char *memory;
	struct remote peer;
} end;

/*
 * Takes "NAME [fixed]", and runs that case in both processes. Prints which signal
 * killed one, and returns 1 unless both succeeded.
 */
int run_ends(const struct named_case *cases, char **words);

/* These two use a socket. They end the process quietly if the other one has gone. */
void end_swap(const void *own, void *peer, size_t size);
void end_barrier(void);
/* SIGALRM ends a hang, as a job's watchdog would. */
void end_watchdog(void);

void end_open(struct ibv_context *context);
void end_register(void);
struct ibv_qp_init_attr end_qp_attr(void);
void end_create_qp(void);
/* Learns the peer's QP and region. */
void end_meet(void);
/* Creates a QP and connects it, after opening the first device if none is open. */
void end_connect(void);

struct ibv_sge end_sge(size_t offset, uint32_t length);
void end_receive(unsigned int slot);
/* One slot, to or from the same offset of the peer's region unless it is a send. */
void end_post(enum ibv_wr_opcode opcode, unsigned int slot, unsigned int flags);
void end_post_to(enum ibv_wr_opcode opcode, unsigned int slot, unsigned int flags, uint64_t addr);
/* Ends the process with the status's name if the completion is an error. */
struct ibv_wc end_await(struct ibv_cq *cq);

#endif
