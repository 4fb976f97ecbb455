// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/efadv.h>
#include <infiniband/hnsdv.h>
#include <infiniband/mlx5dv.h>

#include "endpoint.h"

#define ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)
#define SEND_OPS (IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define RDMA_OPS \
	(IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define ATOMIC_OPS (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)

void *endpoint_must(void *object, const char *what)
{
	if (!object)
		err(1, "cannot create the %s", what);
	return object;
}

static bool runs_on(const struct endpoint *ep, const char *provider)
{
	return !strncmp(ep->context->device->name, provider, strlen(provider));
}

static enum ibv_qp_type qp_type(const struct endpoint *ep)
{
	if (runs_on(ep, "efa"))
		return ep->options.direct ? IBV_QPT_DRIVER : IBV_QPT_UD;
	return ep->options.datagram ? IBV_QPT_UD : IBV_QPT_RC;
}

struct ibv_device *endpoint_find_device(const char *name)
{
	struct ibv_device **list = endpoint_must(ibv_get_device_list(NULL), "list");

	for (int i = 0; list[i]; i++) {
		struct ibv_device *device = list[i];

		if (!strcmp(device->name, name)) {
			/* libibverbs keeps a reference of its own. */
			ibv_free_device_list(list);
			return device;
		}
	}
	errx(1, "no device is named %s", name);
}

struct ibv_cq_ex *endpoint_create_cq_ex(const struct endpoint *ep)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = 2 * ep->options.depth };

	if (!ep->options.bare_cq)
		attr.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM |
				IBV_WC_EX_WITH_QP_NUM | IBV_WC_EX_WITH_SRC_QP |
				IBV_WC_EX_WITH_SLID | IBV_WC_EX_WITH_SL;
	if (ep->options.direct && runs_on(ep, "mlx5"))
		return mlx5dv_create_cq(ep->context, &attr, &(struct mlx5dv_cq_init_attr){});
	if (ep->options.direct && runs_on(ep, "efa"))
		return efadv_create_cq(ep->context, &attr, &(struct efadv_cq_init_attr){},
				       sizeof(struct efadv_cq_init_attr));
	return ibv_create_cq_ex(ep->context, &attr);
}

static struct ibv_qp *create_direct_qp(const struct endpoint *ep, struct ibv_qp_init_attr_ex *attr)
{
	struct efadv_qp_init_attr efa = {
		.driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD,
	};

	if (runs_on(ep, "efa"))
		return efadv_create_qp_ex(ep->context, attr, &efa, sizeof(efa));
	if (runs_on(ep, "hns"))
		return hnsdv_create_qp(ep->context, attr, &(struct hnsdv_qp_init_attr){});
	return mlx5dv_create_qp(ep->context, attr, &(struct mlx5dv_qp_init_attr){});
}

struct ibv_qp *endpoint_create_qp(const struct endpoint *ep)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = ep->cq,
		.recv_cq = ep->cq,
		.srq = ep->srq,
		.cap = {
			.max_send_wr = ep->options.depth,
			.max_recv_wr = ep->options.depth,
			.max_send_sge = runs_on(ep, "efa") ? 2 : 4,
			.max_recv_sge = 4,
			.max_inline_data = 32,
		},
		.qp_type = qp_type(ep),
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = ep->pd,
		.send_ops_flags = SEND_OPS,
	};

	if (attr.qp_type != IBV_QPT_UD)
		attr.send_ops_flags |= RDMA_OPS;
	if (attr.qp_type == IBV_QPT_RC)
		attr.send_ops_flags |= ATOMIC_OPS;

	if (ep->options.plain && attr.qp_type == IBV_QPT_DRIVER)
		return efadv_create_driver_qp(ep->pd, (void *)&attr, EFADV_QP_DRIVER_TYPE_SRD);
	if (ep->options.plain)
		return ibv_create_qp(ep->pd, (void *)&attr);
	if (ep->options.direct)
		return create_direct_qp(ep, &attr);
	return ibv_create_qp_ex(ep->context, &attr);
}

static struct ibv_ah_attr own_address(const struct endpoint *ep)
{
	struct ibv_ah_attr attr = {
		.grh = {
			/* Soft-RoCE has its interface's address at 1. */
			.sgid_index = runs_on(ep, "rxe"),
			.hop_limit = 64,
			.traffic_class = ENDPOINT_TRAFFIC_CLASS,
		},
		.dlid = 1,
		.sl = ENDPOINT_SL,
		.is_global = 1,
		.port_num = 1,
	};

	if (ibv_query_gid(ep->context, 1, attr.grh.sgid_index, &attr.grh.dgid))
		err(1, "cannot read the GID");
	return attr;
}

int endpoint_set_state(const struct endpoint *ep, enum ibv_qp_state state)
{
	static const int connected[IBV_QPS_UNKNOWN] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
				IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
	};
	static const int datagram[IBV_QPS_UNKNOWN] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
	};
	struct ibv_qp_attr attr = {
		.qp_state = state,
		.path_mtu = IBV_MTU_1024,
		.qkey = ENDPOINT_QKEY,
		.dest_qp_num = ep->qp->qp_num,
		.qp_access_flags = ACCESS,
		.ah_attr = own_address(ep),
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 12,
		.port_num = 1,
		.timeout = 20,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	return ibv_modify_qp(ep->qp, &attr, IBV_QP_STATE | (ep->ah ? datagram : connected)[state]);
}

static void create_queues(struct endpoint *ep)
{
	struct ibv_srq_init_attr srq = {
		.attr = { .max_wr = ep->options.depth, .max_sge = 4 },
	};

	if (ep->options.plain) {
		ep->cq = ibv_create_cq(ep->context, 2 * (int)ep->options.depth, NULL, NULL, 0);
	} else {
		ep->cq_ex = endpoint_create_cq_ex(ep);
		ep->cq = ibv_cq_ex_to_cq(ep->cq_ex);
	}
	endpoint_must(ep->cq, "CQ");
	if (ep->options.srq)
		ep->srq = endpoint_must(ibv_create_srq(ep->pd, &srq), "SRQ");
	ep->qp = endpoint_must(endpoint_create_qp(ep), "QP");
	ep->qp_ex = ibv_qp_to_qp_ex(ep->qp);
}

void endpoint_open(struct endpoint *ep, struct ibv_context *context,
		   const struct endpoint_options *options)
{
	void *buffer = endpoint_must(calloc(1, ENDPOINT_BUFFER_SIZE), "buffer");

	*ep = (struct endpoint){
		.options = *options,
		.context = endpoint_must(context, "context"),
	};
	ep->pd = endpoint_must(ibv_alloc_pd(context), "PD");
	ep->mr = endpoint_must(ibv_reg_mr(ep->pd, buffer, ENDPOINT_BUFFER_SIZE, ACCESS), "MR");
	if (qp_type(ep) != IBV_QPT_RC) {
		struct ibv_ah_attr address = own_address(ep);

		ep->ah = endpoint_must(ibv_create_ah(ep->pd, &address), "AH");
	}
	create_queues(ep);
	for (int state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		errno = endpoint_set_state(ep, state);
		if (errno)
			err(1, "cannot move the QP to state %d", state);
	}
}

void endpoint_close(struct endpoint *ep)
{
	void *buffer = ep->mr->addr;

	if (ibv_destroy_qp(ep->qp) || (ep->srq && ibv_destroy_srq(ep->srq)) ||
	    ibv_destroy_cq(ep->cq) || (ep->ah && ibv_destroy_ah(ep->ah)) || ibv_dereg_mr(ep->mr) ||
	    ibv_dealloc_pd(ep->pd))
		errx(1, "cannot destroy the endpoint");
	free(buffer);
}
