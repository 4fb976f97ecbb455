// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Posts every kind of request, through both interfaces, and has some refused.
 * Prints the facts that a test cannot know beforehand as JSON.
 */
#include <errno.h>

#include "common/rc.h"

#define REMOTE_OFFSET 2048

static struct loop loop;

static uint64_t remote(void)
{
	return (uintptr_t)loop.buffer + REMOTE_OFFSET;
}

static void drain(int count)
{
	while (count--)
		must(next_completion(loop.cq).status == IBV_WC_SUCCESS);
}

static void post_receive(uint64_t wr_id)
{
	struct ibv_sge sges[] = { loop_sge(&loop, 1024, 100), loop_sge(&loop, 1200, 200) };
	struct ibv_recv_wr *bad, wr = { .wr_id = wr_id, .sg_list = sges, .num_sge = 2 };

	must(!ibv_post_recv(loop.receiver, &wr, &bad));
}

/* Requests 1 to 6, in one chain. The first is unsignalled. */
static void post_chain(void)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_RDMA_WRITE,	    IBV_WR_SEND,
		IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_RDMA_READ,
		IBV_WR_ATOMIC_CMP_AND_SWP,  IBV_WR_ATOMIC_FETCH_AND_ADD,
	};
	struct ibv_sge sges[] = { loop_sge(&loop, 0, 8), loop_sge(&loop, 16, 20),
				  loop_sge(&loop, 64, 30) };
	struct ibv_send_wr *bad, wrs[6];

	for (int i = 0; i < 6; i++) {
		wrs[i] = (struct ibv_send_wr){
			.wr_id = i + 1,
			.next = i < 5 ? &wrs[i + 1] : NULL,
			.sg_list = sges,
			.num_sge = i < 4 ? 3 : 1,
			.opcode = opcodes[i],
			.send_flags = i ? IBV_SEND_SIGNALED : 0,
			.wr.rdma = { remote(), loop.mr->rkey },
		};
		if (i >= 4)
			wrs[i].wr.atomic =
				(typeof(wrs[i].wr.atomic)){ remote(), 1, 2, loop.mr->rkey };
	}
	post_receive(101);
	post_receive(102);
	must(!ibv_post_send(loop.sender, wrs, &bad));
	drain(5 + 2);
}

/* Of 11, 12, 13 and of 111, 112, 113 the second has too many entries. */
static void post_refused_chains(void)
{
	struct ibv_sge sges[MAX_SGE + 1];
	struct ibv_send_wr *bad_send, sends[3];
	struct ibv_recv_wr *bad_recv, recvs[3];

	for (int i = 0; i <= MAX_SGE; i++)
		sges[i] = loop_sge(&loop, 8 * i, 8);
	for (int i = 0; i < 3; i++) {
		sends[i] = (struct ibv_send_wr){
			.wr_id = 11 + i,
			.next = i < 2 ? &sends[i + 1] : NULL,
			.sg_list = sges,
			.num_sge = i == 1 ? MAX_SGE + 1 : 1,
			.opcode = IBV_WR_SEND,
			.send_flags = IBV_SEND_SIGNALED,
		};
		recvs[i] = (struct ibv_recv_wr){ 111 + i, i < 2 ? &recvs[i + 1] : NULL, sges,
						 sends[i].num_sge };
	}
	must(ibv_post_recv(loop.receiver, recvs, &bad_recv) == EINVAL && bad_recv == &recvs[1]);
	must(ibv_post_send(loop.sender, sends, &bad_send) == EINVAL && bad_send == &sends[1]);
	drain(2);
}

static void begin_write(struct ibv_qp_ex *qp, uint64_t wr_id, unsigned int flags)
{
	qp->wr_id = wr_id;
	qp->wr_flags = IBV_SEND_SIGNALED | flags;
	ibv_wr_rdma_write(qp, loop.mr->rkey, remote());
}

static void poll_extended(struct ibv_cq_ex *cq, int count)
{
	struct ibv_poll_cq_attr attr = {};

	while (count) {
		if (ibv_start_poll(cq, &attr))
			continue;
		do
			must(cq->status == IBV_WC_SUCCESS);
		while (--count && !ibv_next_poll(cq));
		ibv_end_poll(cq);
	}
}

/* 21 is aborted, 22 to 24 are posted, and the batch from 30 on is too long. */
static void post_extended(void)
{
	struct ibv_cq_init_attr_ex cq_init = { .cqe = 16, .wc_flags = IBV_WC_EX_WITH_QP_NUM };
	struct ibv_cq_ex *cq = must(ibv_create_cq_ex(loop.context, &cq_init));
	struct ibv_qp_init_attr_ex init = {
		.send_cq = ibv_cq_ex_to_cq(cq),
		.recv_cq = ibv_cq_ex_to_cq(cq),
		.cap = default_caps(),
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = loop.pd,
		.send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_READ,
	};
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(must(ibv_create_qp_ex(loop.context, &init)));
	struct ibv_sge sges[] = { loop_sge(&loop, 0, 5), loop_sge(&loop, 8, 6) };

	connect_rc(&qp->qp_base, qp->qp_base.qp_num);
	ibv_wr_start(qp);
	begin_write(qp, 21, 0);
	ibv_wr_set_sge_list(qp, 1, sges);
	ibv_wr_abort(qp);

	ibv_wr_start(qp);
	begin_write(qp, 22, 0);
	ibv_wr_set_sge_list(qp, 2, sges);
	begin_write(qp, 23, IBV_SEND_INLINE);
	ibv_wr_set_inline_data(qp, loop.buffer, 7);
	qp->wr_id = 24;
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_rdma_read(qp, loop.mr->rkey, remote());
	ibv_wr_set_sge(qp, loop.mr->lkey, (uintptr_t)loop.buffer, 9);
	must(!ibv_wr_complete(qp));
	poll_extended(cq, 3);

	ibv_wr_start(qp);
	for (int i = 0; i < 8 * QUEUE_DEPTH; i++) {
		begin_write(qp, 30 + i, 0);
		ibv_wr_set_sge_list(qp, 1, sges);
	}
	must(ibv_wr_complete(qp) == ENOSPC);
	printf("\"extended_qp\": %u, ", qp->qp_base.qp_num);
}

/* Request 200 has a wrong key. */
static void post_bad_key(void)
{
	loop.mr->rkey ^= 1;
	loop_post_write(&loop, 200);
	loop.mr->rkey ^= 1;
	must(next_completion(loop.cq).status == IBV_WC_REM_ACCESS_ERR);
}

int main(void)
{
	loop_open(&loop);
	printf("{\"addr\": %zu, \"lkey\": %u, \"rkey\": %u, ", (size_t)loop.buffer, loop.mr->lkey,
	       loop.mr->rkey);
	post_chain();
	post_refused_chains();
	post_extended();
	post_bad_key();
	printf("\"sender\": %u, \"receiver\": %u}\n", loop.sender->qp_num, loop.receiver->qp_num);
	return 0;
}
