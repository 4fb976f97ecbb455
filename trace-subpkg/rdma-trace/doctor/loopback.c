// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <unistd.h>

#include <infiniband/efadv.h>

#include "loopback.h"
#include "outcome.h"

#define DEPTH 16
#define QKEY 0x7e57
#define ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)
#define FOR_EVER 7
/* Codes for 1 s, 67 ms and 10 ms. */
#define LONG_TIMEOUT 18
#define SHORT_TIMEOUT 14
#define RNR_TIMER 20
#define POLL_US 100

#define MAKE(port, verb, ...) made(VERB((port)->library, verb)(__VA_ARGS__), #verb)

static void check(int error, const char *verb)
{
	if (error)
		give_up(OUTCOME_FAILED, "%s: %s", verb, g_strerror(ABS(error)));
}

static void *made(void *object, const char *verb)
{
	if (!object)
		give_up(OUTCOME_FAILED, "%s: %s", verb, g_strerror(errno));
	return object;
}

/* The library refuses a device that is not its own. */
static struct ibv_qp *create_srd(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	void *library = dlopen("libefa.so.1", RTLD_NOW);

	attr->qp_type = IBV_QPT_DRIVER;
	errno = EOPNOTSUPP;
	return library ? VERB(library, efadv_create_driver_qp)(pd, attr, EFADV_QP_DRIVER_TYPE_SRD) :
			 NULL;
}

static struct ibv_qp *create_qp(const struct port *port, struct ibv_pd *pd, struct ibv_srq *srq,
				uint32_t depth)
{
	struct ibv_cq *cq = MAKE(port, ibv_create_cq, port->context, 2 * DEPTH, NULL, NULL, 0);
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.srq = srq,
		.cap = { depth, srq ? 0 : DEPTH, 1, !srq },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp *qp =
		own_outcome.is_srd ? NULL : VERB(port->library, ibv_create_qp)(pd, &attr);

	if (!qp && (own_outcome.is_srd || errno == EOPNOTSUPP)) {
		qp = create_srd(pd, &attr);
		own_outcome.is_srd |= !!qp;
	}
	if (!qp && errno == EOPNOTSUPP)
		give_up(OUTCOME_IMPOSSIBLE, "the device has neither RC nor SRD");
	return qp;
}

bool loopback_can_make_qp(const struct port *port, uint32_t depth)
{
	return create_qp(port, MAKE(port, ibv_alloc_pd, port->context), NULL, depth);
}

static void bring_up(const struct loopback *loopback, struct ibv_qp *qp, enum ibv_qp_state last,
		     unsigned int flags)
{
	static const int rc[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
				IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
	};
	/* SRD waits for a receive for ever by default, and only later devices can be told not to. */
	const int srd[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN | (flags & NO_RNR_RETRY ? IBV_QP_RNR_RETRY : 0),
	};
	const struct port *port = loopback->port;
	bool is_hasty = flags & (RECEIVER_IN_INIT | OTHER_PARTITION);
	bool is_apart = flags & OTHER_PARTITION && qp == loopback->receiver;
	struct ibv_qp_attr attr = {
		.path_mtu = MIN(port->attr.active_mtu, IBV_MTU_1024),
		.qkey = QKEY,
		.dest_qp_num =
			(qp == loopback->sender ? loopback->receiver : loopback->sender)->qp_num,
		.qp_access_flags = ACCESS,
		.ah_attr = port->address,
		.pkey_index = (uint16_t)(is_apart ? port->other_pkey : port->pkey),
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = RNR_TIMER,
		.port_num = port->address.port_num,
		.timeout = is_hasty ? SHORT_TIMEOUT : LONG_TIMEOUT,
		.retry_cnt = is_hasty ? 1 : FOR_EVER - 1,
		.rnr_retry = flags & NO_RNR_RETRY ? 0 : FOR_EVER,
	};

	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= last; attr.qp_state++) {
		int mask = (own_outcome.is_srd ? srd : rc)[attr.qp_state];
		int error = VERB(port->library, ibv_modify_qp)(qp, &attr, IBV_QP_STATE | mask);

		if (error && own_outcome.is_srd && mask & IBV_QP_RNR_RETRY)
			give_up(OUTCOME_IMPOSSIBLE, "the device refuses to limit its RNR retries");
		if (error && is_apart)
			give_up(OUTCOME_IMPOSSIBLE, "the device refuses the other pkey_index: %s",
				g_strerror(error));
		check(error, "ibv_modify_qp");
	}
}

bool loopback_open(struct loopback *loopback, const struct port *port, unsigned int flags)
{
	static _Alignas(REGION_SIZE) char memory[2 * REGION_SIZE];
	struct ibv_srq_init_attr shared = { .attr = { DEPTH, 1 } };
	struct ibv_ah_attr address = port->address;
	struct ibv_srq *srq = NULL;
	struct ibv_pd *pd;

	if (port->context->device->transport_type == IBV_TRANSPORT_IWARP)
		give_up(OUTCOME_IMPOSSIBLE, "iWARP connects only through a port that listens");
	if (flags & WITH_SRQ && (!port->device.max_srq || own_outcome.is_srd))
		return false;
	pd = MAKE(port, ibv_alloc_pd, port->context);
	if (flags & WITH_SRQ) {
		srq = VERB(port->library, ibv_create_srq)(pd, &shared);
		if (!srq && errno == EOPNOTSUPP)
			return false;
		made(srq, "ibv_create_srq");
	}
	*loopback = (struct loopback){ port };
	loopback->sender = made(create_qp(port, pd, NULL, DEPTH), "ibv_create_qp");
	loopback->receiver = made(create_qp(port, pd, srq, DEPTH), "ibv_create_qp");
	/* What lies beyond the region is ours too, in case the device does not check. */
	loopback->mr = MAKE(port, ibv_reg_mr, pd, memory, REGION_SIZE,
			    own_outcome.is_srd ? IBV_ACCESS_LOCAL_WRITE : ACCESS);
	bring_up(loopback, loopback->receiver,
		 flags & RECEIVER_IN_INIT ? IBV_QPS_INIT : IBV_QPS_RTS, flags);
	bring_up(loopback, loopback->sender, IBV_QPS_RTS, flags);
	if (own_outcome.is_srd)
		loopback->ah = MAKE(port, ibv_create_ah, pd, &address);
	return true;
}

void loopback_post(struct loopback *loopback, enum ibv_wr_opcode opcode, uint32_t length,
		   uint32_t offset, uint32_t remote_offset)
{
	const struct ibv_mr *mr = loopback->mr;
	struct ibv_send_wr *bad, request = {
		.wr_id = ++own_outcome.sends,
		.sg_list = &(struct ibv_sge){ (uintptr_t)mr->addr + offset, length, mr->lkey },
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { (uintptr_t)mr->addr + remote_offset, mr->rkey },
	};

	if (loopback->ah)
		request.wr.ud =
			(typeof(request.wr.ud)){ loopback->ah, loopback->receiver->qp_num, QKEY };
	check(ibv_post_send(loopback->sender, &request, &bad), "ibv_post_send");
}

void loopback_post_receive(struct loopback *loopback, uint32_t length)
{
	const struct ibv_mr *mr = loopback->mr;
	struct ibv_qp *qp = loopback->receiver;
	struct ibv_recv_wr *bad, request = {
		.wr_id = ++own_outcome.receives,
		.sg_list = &(struct ibv_sge){ (uintptr_t)mr->addr + REGION_SIZE / 2, length,
					      mr->lkey },
		.num_sge = 1,
	};

	if (qp->srq)
		check(ibv_post_srq_recv(qp->srq, &request, &bad), "ibv_post_srq_recv");
	else
		check(ibv_post_recv(qp, &request, &bad), "ibv_post_recv");
}

int loopback_poll(struct ibv_qp *qp, int patience_ms)
{
	int64_t deadline = g_get_monotonic_time() + patience_ms * G_TIME_SPAN_MILLISECOND;
	struct ibv_wc completion;
	int count;

	while (!(count = ibv_poll_cq(qp->send_cq, 1, &completion))) {
		if (g_get_monotonic_time() > deadline)
			return NO_COMPLETION;
		usleep(POLL_US);
	}
	if (count < 0)
		give_up(OUTCOME_FAILED, "ibv_poll_cq returned %d", count);
	own_outcome.completions += completion.status == IBV_WC_SUCCESS;
	if (completion.status && !own_outcome.status) {
		own_outcome.status = completion.status;
		own_outcome.vendor_err = completion.vendor_err;
	}
	return completion.status;
}
