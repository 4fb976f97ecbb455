// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The uverbs commands, and the objects that they make. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "fake.h"
#include "model.h"

#define EXTENDED(name) (IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_##name)
#define FIRST_QP_NUM 0x100
#define REREGISTERED (1 << 23)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *objects[FAKE_MAX_OBJECTS];
static uint32_t lowest_free = 1;
static int next_error;

void fake_refuse_next(int error)
{
	next_error = error;
}

void *fake_object(uint32_t handle)
{
	return objects[handle];
}

/* As in Linux, the lowest free number is used again at once. */
static void *new_object(struct fake_command *cmd, size_t size)
{
	/* A cache line of its own, so that threads can be timed. */
	void *object = aligned_alloc(64, (size + 64) & ~63UL);

	while (lowest_free < FAKE_MAX_OBJECTS && objects[lowest_free])
		lowest_free++;
	if (!object || lowest_free == FAKE_MAX_OBJECTS)
		abort();
	cmd->handle = lowest_free;
	objects[cmd->handle] = memset(object, 0, size);
	return object;
}

static uint32_t new_handle(struct fake_command *cmd)
{
	new_object(cmd, 0);
	return cmd->handle;
}

static int destroy(uint32_t handle)
{
	free(objects[handle]);
	objects[handle] = NULL;
	if (handle < lowest_free)
		lowest_free = handle;
	return 0;
}

static int get_context(struct fake_command *cmd)
{
	struct ib_uverbs_get_context_resp *out = cmd->out;

	out->async_fd = eventfd(0, EFD_CLOEXEC);
	out->num_comp_vectors = 1;
	cmd->model->get_context(cmd);
	return 0;
}

static int query_device(struct fake_command *cmd)
{
	*(struct ib_uverbs_query_device_resp *)cmd->out = (struct ib_uverbs_query_device_resp){
		.hw_ver = cmd->model->hw_ver,
		.max_mr_size = UINT64_MAX,
		.max_qp = cmd->model->max_qp,
		.max_qp_wr = FAKE_MAX_WR,
		.max_sge = FAKE_MAX_SGE,
		.max_sge_rd = FAKE_MAX_SGE,
		.max_cqe = FAKE_MAX_WR * 4,
		.max_srq_wr = FAKE_MAX_WR,
		.max_srq_sge = FAKE_MAX_SGE,
		.atomic_cap = IBV_ATOMIC_HCA,
		.phys_port_cnt = 1,
	};
	return 0;
}

static int query_device_ex(struct fake_command *cmd)
{
	struct ib_uverbs_ex_query_device_resp *out = cmd->out;

	out->response_length = sizeof(*out);
	if (cmd->model->query_device)
		cmd->model->query_device(cmd);
	return query_device(cmd);
}

static int query_port(struct fake_command *cmd)
{
	*(struct ib_uverbs_query_port_resp *)cmd->out = (struct ib_uverbs_query_port_resp){
		.state = IBV_PORT_ACTIVE,
		.max_mtu = IBV_MTU_4096,
		.max_msg_sz = cmd->model->max_msg_sz,
		.active_mtu = IBV_MTU_4096,
		.gid_tbl_len = 1,
		.lid = 1,
		.active_width = 2,  /* 4x */
		.active_speed = 32, /* EDR */
		.link_layer = cmd->model->link_layer,
	};
	return 0;
}

static int reg_mr(struct fake_command *cmd)
{
	struct ib_uverbs_reg_mr_resp *out = cmd->out;

	out->mr_handle = new_handle(cmd);
	out->lkey = cmd->handle << 1;
	out->rkey = out->lkey + 1;
	return 0;
}

static int rereg_mr(struct fake_command *cmd)
{
	const struct ib_uverbs_rereg_mr *in = cmd->in;
	struct ib_uverbs_rereg_mr_resp *out = cmd->out;

	out->lkey = in->mr_handle << 1 | REREGISTERED;
	out->rkey = out->lkey + 1;
	return 0;
}

static int create_wq(struct fake_command *cmd)
{
	const struct ib_uverbs_ex_create_wq *in = cmd->in;
	struct ib_uverbs_ex_create_wq_resp *out = cmd->out;

	out->response_length = sizeof(*out);
	out->wq_handle = new_handle(cmd);
	out->wqn = FIRST_QP_NUM + cmd->handle;
	out->max_wr = in->max_wr;
	out->max_sge = in->max_sge;
	return 0;
}

static int create_ah(struct fake_command *cmd)
{
	((struct ib_uverbs_create_ah_resp *)cmd->out)->ah_handle = new_handle(cmd);
	if (cmd->model->create_ah)
		cmd->model->create_ah(cmd);
	return 0;
}

static int create_cq(struct fake_command *cmd, uint32_t cqe)
{
	struct ib_uverbs_create_cq_resp *out = cmd->out;
	struct fake_cq *cq = new_object(cmd, sizeof(*cq));

	out->cq_handle = cmd->handle;
	out->cqe = cmd->model->create_cq(cmd, cq, cqe);
	return 0;
}

static int create_srq(struct fake_command *cmd)
{
	const struct ib_uverbs_create_srq *in = cmd->in;
	struct ib_uverbs_create_srq_resp *out = cmd->out;
	struct fake_queue *srq = new_object(cmd, sizeof(*srq));

	if (cmd->model->create_srq)
		cmd->model->create_srq(cmd, srq, in->max_sge);
	out->srq_handle = cmd->handle;
	out->max_wr = in->max_wr;
	out->max_sge = in->max_sge;
	/* The driver's reply starts with this number on hns and mlx5 alike. */
	out->srqn = *(uint32_t *)cmd->driver_out = cmd->handle;
	return 0;
}

static int create_qp(struct fake_command *cmd, const struct ib_uverbs_ex_create_qp *in)
{
	struct ib_uverbs_create_qp_resp *out = cmd->out;
	struct fake_qp *qp = new_object(cmd, sizeof(*qp));

	qp->qp_num = FIRST_QP_NUM + cmd->handle;
	if (qp->qp_num >= cmd->model->max_qp) {
		destroy(cmd->handle);
		return ENOMEM;
	}
	qp->model = cmd->model;
	qp->sq.cq = objects[in->send_cq_handle];
	qp->rq.cq = objects[in->recv_cq_handle];
	qp->attr.sq_sig_all = in->sq_sig_all;

	out->qp_handle = cmd->handle;
	out->qpn = qp->qp_num;
	out->max_send_wr = qp->attr.max_send_wr = in->max_send_wr;
	out->max_recv_wr = qp->attr.max_recv_wr = in->max_recv_wr;
	out->max_send_sge = qp->attr.max_send_sge = in->max_send_sge;
	out->max_recv_sge = qp->attr.max_recv_sge = in->max_recv_sge;
	out->max_inline_data = qp->attr.max_inline_data = in->max_inline_data;
	cmd->model->create_qp(cmd, qp);
	return 0;
}

static void reset_queue(struct fake_queue *queue)
{
	queue->consumed = 0;
	if (queue->doorbell)
		*queue->doorbell = 0;
}

static int modify_qp(struct fake_command *cmd)
{
	const struct ib_uverbs_modify_qp *in = cmd->in;
	struct fake_qp *qp = objects[in->qp_handle];

	if (in->attr_mask & IBV_QP_AV)
		qp->attr.dest = in->dest;
	if (in->attr_mask & IBV_QP_DEST_QPN)
		qp->attr.dest_qp_num = in->dest_qp_num;
	if (in->attr_mask & IBV_QP_PORT)
		qp->attr.port_num = in->port_num;
	if (in->attr_mask & IBV_QP_STATE)
		qp->attr.qp_state = qp->attr.cur_qp_state = in->qp_state;
	if (qp->attr.qp_state == IBV_QPS_RESET) {
		reset_queue(&qp->sq);
		reset_queue(&qp->rq);
	}
	return 0;
}

static int query_qp(struct fake_command *cmd)
{
	const struct ib_uverbs_query_qp *in = cmd->in;
	const struct fake_qp *qp = objects[in->qp_handle];

	memcpy(cmd->out, &qp->attr, sizeof(qp->attr));
	return 0;
}

static int dispatch(uint32_t command, struct fake_command *cmd)
{
	/* Commands with a reply start with its address; extended ones don't. */
	const void *after_reply = cmd->in + sizeof(__u64);

	switch (command) {
	case IB_USER_VERBS_CMD_GET_CONTEXT:
		return get_context(cmd);
	case IB_USER_VERBS_CMD_QUERY_DEVICE:
		return query_device(cmd);
	case EXTENDED(QUERY_DEVICE):
		return query_device_ex(cmd);
	case IB_USER_VERBS_CMD_QUERY_PORT:
		return query_port(cmd);
	case IB_USER_VERBS_CMD_ALLOC_PD:
	case IB_USER_VERBS_CMD_OPEN_XRCD:
		*(uint32_t *)cmd->out = new_handle(cmd);
		return 0;
	case IB_USER_VERBS_CMD_REG_MR:
		return reg_mr(cmd);
	case IB_USER_VERBS_CMD_REREG_MR:
		return rereg_mr(cmd);
	case EXTENDED(CREATE_WQ):
		return create_wq(cmd);
	case EXTENDED(CREATE_FLOW):
		((struct ib_uverbs_create_flow_resp *)cmd->out)->flow_handle = new_handle(cmd);
		return 0;
	case IB_USER_VERBS_CMD_ALLOC_MW:
		((struct ib_uverbs_alloc_mw_resp *)cmd->out)->mw_handle = new_handle(cmd);
		return 0;
	case IB_USER_VERBS_CMD_ATTACH_MCAST:
	case EXTENDED(MODIFY_CQ):
	case EXTENDED(MODIFY_WQ):
		return 0;
	case EXTENDED(DESTROY_FLOW):
	case EXTENDED(DESTROY_WQ):
		return destroy(((const struct ib_uverbs_ex_destroy_wq *)cmd->in)->wq_handle);
	case IB_USER_VERBS_CMD_CREATE_AH:
		return create_ah(cmd);
	case IB_USER_VERBS_CMD_CREATE_CQ:
		cmd->in = after_reply;
		/* fall through */
	case EXTENDED(CREATE_CQ):
		return create_cq(cmd, ((const struct ib_uverbs_ex_create_cq *)cmd->in)->cqe);
	case IB_USER_VERBS_CMD_CREATE_SRQ:
		return create_srq(cmd);
	case IB_USER_VERBS_CMD_CREATE_QP:
		return create_qp(cmd, after_reply);
	case EXTENDED(CREATE_QP):
		return create_qp(cmd, cmd->in);
	case IB_USER_VERBS_CMD_MODIFY_QP:
	case EXTENDED(MODIFY_QP):
		return modify_qp(cmd);
	case IB_USER_VERBS_CMD_QUERY_QP:
		return query_qp(cmd);
	case IB_USER_VERBS_CMD_DEALLOC_PD:
	case IB_USER_VERBS_CMD_CLOSE_XRCD:
	case IB_USER_VERBS_CMD_DEREG_MR:
	case IB_USER_VERBS_CMD_DEALLOC_MW:
	case IB_USER_VERBS_CMD_DESTROY_AH:
		return destroy(*(const uint32_t *)cmd->in);
	case IB_USER_VERBS_CMD_DESTROY_CQ:
	case IB_USER_VERBS_CMD_DESTROY_QP:
	case IB_USER_VERBS_CMD_DESTROY_SRQ:
		return destroy(*(const uint32_t *)after_reply);
	default:
		return EOPNOTSUPP;
	}
}

int fake_command(uint32_t command, struct fake_command *cmd)
{
	int error;

	pthread_mutex_lock(&lock);
	error = next_error ? next_error : dispatch(command, cmd);
	next_error = 0;
	pthread_mutex_unlock(&lock);
	return error;
}
