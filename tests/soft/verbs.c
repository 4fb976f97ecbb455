// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Enters what the uverbs commands make into the table. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver.h"

#include <rdma/mlx5-abi.h>

#define COMMAND(name) IB_USER_VERBS_CMD_##name
#define EXTENDED(name) (IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_##name)
#define ARM_DOORBELL 1

/* By the fake kernel's handles. */
static uint32_t numbers[FAKE_MAX_OBJECTS];

/* UCX asks this before it opens a device. */
int access(const char *name, int type)
{
	return strstr(name, "/dev/infiniband/uverbs") == name ? 0 :
								faccessat(AT_FDCWD, name, type, 0);
}

/* This is stat() to programs that were built for a glibc before 2.33, as conda-forge's are. */
int old_stat(int version, const char *file, struct stat *buf) __asm__("__xstat");
int old_stat(int version, const char *file, struct stat *buf)
{
	return stat(file, buf);
}

/* It is both ends of a pipe, so that it never reads as closed. */
int soft_new_channel(void)
{
	char path[32];
	int ends[2], fd;

	if (pipe(ends))
		err(2, "pipe");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", ends[0]);
	fd = open(path, O_RDWR | O_CLOEXEC);
	close(ends[0]);
	close(ends[1]);
	return fd;
}

uint32_t soft_add_cq(struct soft_ring ring, int channel, uint64_t cookie)
{
	((uint32_t *)(uintptr_t)ring.doorbell)[ARM_DOORBELL] = SOFT_NOT_ARMED;
	return soft_add((struct soft_object){
		SOFT_CQ, .cq = { ring, channel, cookie, .answered = SOFT_NOT_ARMED } });
}

static void describe_device(struct ib_uverbs_query_device_resp *out)
{
	out->vendor_id = 0x2c9;
	out->vendor_part_id = 0x101b;
	out->node_guid = out->sys_image_guid = soft_lid();
	out->max_pkeys = 1;
	out->max_srq = SOFT_OBJECTS;
	out->max_qp_rd_atom = out->max_qp_init_rd_atom = 16;
	out->atomic_cap = IBV_ATOMIC_NONE;
}

static void describe_port(struct ib_uverbs_query_port_resp *out)
{
	out->lid = soft_lid();
	out->pkey_tbl_len = 1;
	out->max_msg_sz = 1 << SOFT_MOST_MESSAGE_LOG;
	out->phys_state = 5; /* LinkUp */
}

static void add_key(struct fake_command *cmd, const struct ib_uverbs_reg_mr *in)
{
	struct ib_uverbs_reg_mr_resp *out = cmd->out;

	numbers[cmd->handle] = soft_add((struct soft_object){
		SOFT_KEY, .pd = in->pd_handle,
		.region = { in->start, in->hca_va, in->length, in->access_flags } });
	out->lkey = out->rkey = numbers[cmd->handle] << SOFT_KEY_SHIFT;
}

static void add_cq(struct fake_command *cmd, const struct ib_uverbs_ex_create_cq *in)
{
	const struct mlx5_ib_create_cq *driver = cmd->driver_in;

	numbers[cmd->handle] =
		soft_add_cq((struct soft_ring){ driver->buf_addr, driver->db_addr, in->cqe + 1,
						.stride = driver->cqe_size },
			    in->comp_channel > 0 ? in->comp_channel : 0, in->user_handle);
	((struct mlx5_ib_create_cq_resp *)cmd->driver_out)->cqn = numbers[cmd->handle];
}

static void add_srq(struct fake_command *cmd, const struct ib_uverbs_create_srq *in)
{
	const struct fake_queue *made = fake_object(cmd->handle);
	struct soft_ring ring = { (uintptr_t)made->entries, (uintptr_t)made->doorbell,
				  in->max_wr + 1, .stride = made->entry_size };

	numbers[cmd->handle] =
		soft_add((struct soft_object){ SOFT_SRQ, .srq = { ring, .is_list = true } });
	((struct ib_uverbs_create_srq_resp *)cmd->out)->srqn = numbers[cmd->handle];
	((struct mlx5_ib_create_srq_resp *)cmd->driver_out)->srqn = numbers[cmd->handle];
}

static void add_qp(struct fake_command *cmd, const struct ib_uverbs_ex_create_qp *in)
{
	const struct mlx5_ib_create_qp *driver = cmd->driver_in;
	const struct fake_qp *made = fake_object(cmd->handle);
	struct soft_qp qp = {
		.service = in->qp_type == IBV_QPT_UD ? SOFT_UD : SOFT_RC,
		.sq = { (uintptr_t)made->sq.entries, (uintptr_t)made->sq.doorbell, made->sq.depth,
			.stride = made->sq.entry_size },
		.rq = { driver->buf_addr, (uintptr_t)made->rq.doorbell, driver->rq_wqe_count,
			.stride = 1 << driver->rq_wqe_shift },
		.send_cq = numbers[in->send_cq_handle],
		.recv_cq = numbers[in->recv_cq_handle],
		.srq = in->is_srq ? numbers[in->srq_handle] : 0,
		.user_index = driver->uidx,
	};

	numbers[cmd->handle] =
		soft_add((struct soft_object){ SOFT_QP, .pd = in->pd_handle, .qp = qp });
	((struct ib_uverbs_create_qp_resp *)cmd->out)->qpn = numbers[cmd->handle];
}

static void modify_qp(const struct ib_uverbs_modify_qp *in)
{
	struct soft_qp *qp = &soft_table->objects[numbers[in->qp_handle]].qp;

	if (in->attr_mask & IBV_QP_AV)
		qp->peer_lid = in->dest.dlid;
	if (in->attr_mask & IBV_QP_PKEY_INDEX)
		qp->pkey_index = in->pkey_index;
	if (in->attr_mask & IBV_QP_DEST_QPN)
		qp->peer = in->dest_qp_num;
	if (in->attr_mask & IBV_QP_TIMEOUT)
		qp->timeout = in->timeout;
	if (in->attr_mask & IBV_QP_RETRY_CNT)
		qp->retry_count = in->retry_cnt;
	if (in->attr_mask & IBV_QP_RNR_RETRY)
		qp->rnr_retry = in->rnr_retry;
	if (in->attr_mask & IBV_QP_MIN_RNR_TIMER)
		qp->min_rnr_timer = in->min_rnr_timer;
	if (in->attr_mask & IBV_QP_STATE)
		soft_set_state(qp, in->qp_state);
}

static void query_qp(struct ib_uverbs_query_qp_resp *out, const struct ib_uverbs_query_qp *in)
{
	out->qp_state = out->cur_qp_state = soft_table->objects[numbers[in->qp_handle]].qp.state;
}

static struct soft_object *destroy(const void *handle)
{
	struct soft_object *object = &soft_table->objects[numbers[*(const uint32_t *)handle]];

	object->kind = SOFT_FREE;
	return object;
}

/* libibverbs waits until as many events are acknowledged as the kernel says were read. */
static void destroy_cq(struct ib_uverbs_destroy_cq_resp *out, const void *handle)
{
	const struct ibv_cq *cq = (void *)(uintptr_t)destroy(handle)->cq.cookie;

	out->comp_events_reported = cq->comp_events_completed;
}

/* The input is as the caller gave it. Only commands that are not extended begin with a reply's address. */
static void follow(uint32_t command, struct fake_command *cmd, const void *in)
{
	const void *body = command & IB_USER_VERBS_CMD_FLAG_EXTENDED ? in : in + sizeof(__u64);

	switch (command) {
	case COMMAND(GET_CONTEXT):
		/* libmlx5 then asks for its doorbell pages by ioctl. */
		((struct mlx5_ib_alloc_ucontext_resp *)cmd->driver_out)->tot_bfregs = 0;
		break;
	case COMMAND(QUERY_DEVICE):
	case EXTENDED(QUERY_DEVICE):
		describe_device(cmd->out);
		break;
	case COMMAND(QUERY_PORT):
		describe_port(cmd->out);
		break;
	case COMMAND(ALLOC_PD):
		((struct mlx5_ib_alloc_pd_resp *)cmd->driver_out)->pdn = cmd->handle;
		break;
	case COMMAND(REG_MR):
		add_key(cmd, in);
		break;
	case COMMAND(CREATE_CQ):
	case EXTENDED(CREATE_CQ):
		add_cq(cmd, body);
		break;
	case COMMAND(CREATE_SRQ):
		add_srq(cmd, in);
		break;
	case COMMAND(CREATE_QP):
	case EXTENDED(CREATE_QP):
		add_qp(cmd, body);
		break;
	case COMMAND(MODIFY_QP):
	case EXTENDED(MODIFY_QP):
		modify_qp(in);
		break;
	case COMMAND(QUERY_QP):
		query_qp(cmd->out, in);
		break;
	case COMMAND(DEREG_MR):
		destroy(in);
		break;
	case COMMAND(DESTROY_CQ):
		destroy_cq(cmd->out, body);
		break;
	case COMMAND(DESTROY_QP):
	case COMMAND(DESTROY_SRQ):
		destroy(body);
		break;
	default:
		break;
	}
}

int soft_command(uint32_t command, struct fake_command *cmd)
{
	const void *in = cmd->in;
	int error;

	if (command == COMMAND(CREATE_COMP_CHANNEL)) {
		((struct ib_uverbs_create_comp_channel_resp *)cmd->out)->fd = soft_new_channel();
		return 0;
	}
	error = base_command(command, cmd);
	if (!error)
		follow(command, cmd, in);
	return error;
}
