// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sched.h>
#include <signal.h>
#include <string.h>

#include "rc.h"

static sigset_t resume;

void prepare_pauses(void)
{
	setlinebuf(stdout);
	sigemptyset(&resume);
	sigaddset(&resume, SIGUSR1);
	sigprocmask(SIG_BLOCK, &resume, NULL);
}

void pause_for_signal(void)
{
	static int pauses;
	int number;

	printf("{\"pause\": %d}\n", ++pauses);
	sigwait(&resume, &number);
}

struct ibv_context *open_first_device(void)
{
	struct ibv_device **devices = must(ibv_get_device_list(NULL));
	struct ibv_context *context = must(ibv_open_device(must(devices[0])));

	ibv_free_device_list(devices);
	return context;
}

struct ibv_ah_attr path_to_self(struct ibv_context *context)
{
	struct ibv_ah_attr path = {
		.grh = { .sgid_index = GID_INDEX, .hop_limit = 3 },
		.is_global = 1,
		.port_num = 1,
	};

	must(!ibv_query_gid(context, 1, GID_INDEX, &path.grh.dgid));
	return path;
}

struct sockaddr_in own_address(struct ibv_context *context, uint16_t port)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(port) };
	struct ibv_ah_attr path = path_to_self(context);

	memcpy(&address.sin_addr, path.grh.dgid.raw + 12, sizeof(address.sin_addr));
	return address;
}

struct ibv_qp_cap default_caps(void)
{
	return (struct ibv_qp_cap){
		.max_send_wr = QUEUE_DEPTH,
		.max_recv_wr = QUEUE_DEPTH,
		.max_send_sge = MAX_SGE,
		.max_recv_sge = MAX_SGE,
		.max_inline_data = 64,
	};
}

struct ibv_qp *create_rc(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr init = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = default_caps(),
		.qp_type = IBV_QPT_RC,
	};

	return must(ibv_create_qp(pd, &init));
}

void connect_rc_retrying(struct ibv_qp *qp, uint32_t peer_qp_num, uint8_t rnr_retry)
{
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.qp_access_flags = ALL_ACCESS,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer_qp_num,
		.rq_psn = 77,
		.sq_psn = 77,
		.max_dest_rd_atomic = 4,
		.max_rd_atomic = 2,
		.min_rnr_timer = 12,
		.timeout = 20,
		.retry_cnt = 6,
		.rnr_retry = rnr_retry,
		.ah_attr = path_to_self(qp->context),
	};

	attr.qp_state = IBV_QPS_INIT;
	must(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	must(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				    IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	must(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				    IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));
}

void connect_rc(struct ibv_qp *qp, uint32_t peer_qp_num)
{
	connect_rc_retrying(qp, peer_qp_num, 5);
}

struct ibv_wc next_completion(struct ibv_cq *cq)
{
	struct ibv_wc wc;
	int polled;

	while (!(polled = ibv_poll_cq(cq, 1, &wc)))
		sched_yield();
	must(polled == 1);
	return wc;
}

void loop_open(struct loop *loop)
{
	loop->context = open_first_device();
	loop->pd = must(ibv_alloc_pd(loop->context));
	loop->cq = must(ibv_create_cq(loop->context, 4 * QUEUE_DEPTH, NULL, NULL, 0));
	loop->mr = must(ibv_reg_mr(loop->pd, loop->buffer, sizeof(loop->buffer), ALL_ACCESS));
	loop->sender = create_rc(loop->pd, loop->cq);
	loop->receiver = create_rc(loop->pd, loop->cq);
	connect_rc(loop->sender, loop->receiver->qp_num);
	connect_rc(loop->receiver, loop->sender->qp_num);
}

void loop_close(struct loop *loop)
{
	must(!ibv_destroy_qp(loop->sender));
	must(!ibv_destroy_qp(loop->receiver));
	must(!ibv_dereg_mr(loop->mr));
	must(!ibv_destroy_cq(loop->cq));
	must(!ibv_dealloc_pd(loop->pd));
	must(!ibv_close_device(loop->context));
}

struct ibv_sge loop_sge(struct loop *loop, size_t offset, uint32_t length)
{
	return (struct ibv_sge){
		.addr = (uintptr_t)loop->buffer + offset,
		.length = length,
		.lkey = loop->mr->lkey,
	};
}

void loop_post_write(struct loop *loop, uint64_t wr_id)
{
	struct ibv_sge sge = loop_sge(loop, 0, 64);
	struct ibv_send_wr *bad, wr = {
		.wr_id = wr_id,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { .remote_addr = sge.addr + 2048, .rkey = loop->mr->rkey },
	};

	must(!ibv_post_send(loop->sender, &wr, &bad));
}

void loop_write(struct loop *loop, uint64_t wr_id)
{
	loop_post_write(loop, wr_id);
	must(next_completion(loop->cq).status == IBV_WC_SUCCESS);
}
