// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* DEVX commands for an object that exists, and any that is refused. */
#include <string.h>

#include "mailbox.h"
#include "verbs/hooks.h"
#include "verbs/qp.h"

void command_failed(const struct device *device, int64_t object, const struct rdma_trace_command *c,
		    int64_t begun, int error)
{
	/* With any other errno the command did not reach the firmware, and the reply is not written. */
	bool has_reply = error == EREMOTEIO;

	FIRE(devx_command_failed, device->name, c->verb, object, OPCODE, rdma_trace_now() - begun,
	     error, OR_ABSENT(has_reply, OUT(0, 8)), OR_ABSENT(has_reply, OUT(0x20, 32)));
}

/* After RST2INIT, each of the three changes only if the command's mask of options has its bit. */
static int read_access(const struct rdma_trace_command *c, const struct qp *qp,
		       struct ibv_qp_attr *attr)
{
	static const struct {
		unsigned int at, option, flag;
	} bits[] = { { 0x490, 1 << 1, IBV_ACCESS_REMOTE_READ },
		     { 0x491, 1 << 3, IBV_ACCESS_REMOTE_WRITE },
		     { 0x492, 1 << 2, IBV_ACCESS_REMOTE_ATOMIC } };
	uint64_t options = OPCODE == RST2INIT_QP ? UINT64_MAX : IN(0x80, 32);
	int mask = 0;

	attr->qp_access_flags = qp->state.attr.qp_access_flags;
	for (size_t i = 0; i < sizeof(bits) / sizeof(*bits); i++) {
		if (!(options & bits[i].option))
			continue;
		attr->qp_access_flags &= ~bits[i].flag;
		attr->qp_access_flags |= QPC(bits[i].at, 1) ? bits[i].flag : 0;
		mask = IBV_QP_ACCESS_FLAGS;
	}
	return mask;
}

static void read_path(const struct rdma_trace_command *c, const struct qp *qp,
		      struct ibv_ah_attr *path)
{
	uint64_t gid[] = { htobe64(PATH(0x80, 64)), htobe64(PATH(0xc0, 64)) };

	*path = (struct ibv_ah_attr){
		.dlid = PATH(0x30, 16),
		.src_path_bits = PATH(0x29, 7),
		.sl = PATH(0x124, 4),
		.port_num = PATH(0x128, 8) ?: qp->state.attr.port_num,
		/* RoCE has a GRH without the bit. */
		.is_global = PATH(0x28, 1) || gid[0] || gid[1],
		.grh = { .sgid_index = PATH(0x48, 8),
			 .hop_limit = PATH(0x58, 8),
			 .traffic_class = PATH(0x64, 8),
			 .flow_label = PATH(0x6c, 20) },
	};
	memcpy(&path->grh.dgid, gid, sizeof(gid));
}

static int read_rtr(const struct rdma_trace_command *c, const struct qp *qp,
		    struct ibv_qp_attr *attr)
{
	attr->path_mtu = QPC(0x40, 3);
	if (qp->e.qp_type != IBV_QPT_RC && qp->e.qp_type != IBV_QPT_UC)
		return IBV_QP_PATH_MTU;
	attr->dest_qp_num = QPC(0xa8, 24);
	attr->rq_psn = QPC(0x4a8, 24);
	attr->min_rnr_timer = QPC(0x4a3, 5);
	attr->max_dest_rd_atomic = 1 << QPC(0x488, 3);
	read_path(c, qp, &attr->ah_attr);
	return IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MIN_RNR_TIMER |
	       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_AV;
}

static int read_rts(const struct rdma_trace_command *c, struct ibv_qp_attr *attr)
{
	attr->sq_psn = QPC(0x3c8, 24);
	attr->timeout = PATH(0x40, 5);
	attr->retry_cnt = QPC(0x38d, 3);
	attr->rnr_retry = QPC(0x390, 3);
	attr->max_rd_atomic = 1 << QPC(0x388, 3);
	return IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
	       IBV_QP_MAX_QP_RD_ATOMIC;
}

/* Returns the mask that ibv_modify_qp() would take, or 0 if the command moves no QP. */
static int read_attributes(const struct rdma_trace_command *c, const struct qp *qp,
			   struct ibv_qp_attr *attr)
{
	int mask = IBV_QP_STATE;

	switch (OPCODE) {
	case RST2INIT_QP:
		attr->port_num = PATH(0x128, 8);
		attr->pkey_index = PATH(0x10, 16);
		mask |= IBV_QP_PORT | IBV_QP_PKEY_INDEX;
		/* fallthrough */
	case INIT2INIT_QP:
		attr->qp_state = IBV_QPS_INIT;
		break;
	case INIT2RTR_QP:
		attr->qp_state = IBV_QPS_RTR;
		mask |= read_rtr(c, qp, attr);
		break;
	case RTR2RTS_QP:
		mask |= read_rts(c, attr);
		/* fallthrough */
	case RTS2RTS_QP:
	case SQERR2RTS_QP:
	case SQD2RTS_QP:
		attr->qp_state = IBV_QPS_RTS;
		break;
	case TO_ERR_QP:
	case TO_RST_QP:
		attr->qp_state = OPCODE == TO_ERR_QP ? IBV_QPS_ERR : IBV_QPS_RESET;
		return mask;
	default:
		return 0;
	}
	return mask | read_access(c, qp, attr);
}

void hook_commanded(int64_t begun, const struct rdma_trace_command *c, void *subject, int result)
{
	RELEASE_SIGNALS_LATER;
	struct object *object = object_at(subject);
	struct ibv_qp_attr attr = {};
	int mask;
	KEEP_ERRNO;

	if (object && result)
		command_failed(object->device ?: (struct device *)object, object->id, c, begun,
			       error_of(result));
	if (!object || result || object->kind != OBJECT_QP)
		return;
	mask = read_attributes(c, (struct qp *)object, &attr);
	if (mask)
		qp_modified((struct qp *)object, &attr, mask, begun);
	/* mlx5dv_devx_qp_modify() replaces wr_complete, as a change through verbs does. */
	if (__atomic_load_n(&((struct qp *)object)->batch, __ATOMIC_RELAXED))
		rewrap_wr_complete((struct qp *)object, subject);
}
