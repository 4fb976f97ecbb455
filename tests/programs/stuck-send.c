// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * stuck-send failed-peer|unpolled
 *
 * Posts one signalled request that it never sees complete, prints its two QPs' numbers, and
 * pauses. Either the device has failed the peer, or the completion lies in the CQ.
 */
#include <string.h>

#include "common/rc.h"

static struct loop loop;

static void post(enum ibv_wr_opcode opcode, uint32_t rkey)
{
	struct ibv_sge sge = loop_sge(&loop, 0, 64);
	struct ibv_send_wr *bad, wr = { .sg_list = &sge,
					.num_sge = 1,
					.opcode = opcode,
					.send_flags = IBV_SEND_SIGNALED,
					.wr.rdma = { sge.addr, rkey } };

	must(!ibv_post_send(loop.sender, &wr, &bad));
}

/* A bad key fails both ends. Only the sender is told, and starts afresh. */
static void fail_receiver(void)
{
	post(IBV_WR_RDMA_WRITE, loop.mr->rkey + 1);
	must(next_completion(loop.cq).status == IBV_WC_REM_ACCESS_ERR);
	must(!ibv_modify_qp(loop.sender, &(struct ibv_qp_attr){ .qp_state = IBV_QPS_RESET },
			    IBV_QP_STATE));
	connect_rc(loop.sender, loop.receiver->qp_num);
}

int main(int argc, char **argv)
{
	must(argc == 2);
	prepare_pauses();
	loop_open(&loop);
	if (!strcmp(argv[1], "failed-peer")) {
		fail_receiver();
		post(IBV_WR_SEND, 0);
	} else {
		post(IBV_WR_RDMA_WRITE, loop.mr->rkey);
	}
	printf("{\"sender\": %u, \"receiver\": %u}\n", loop.sender->qp_num, loop.receiver->qp_num);
	pause_for_signal();
	return 0;
}
