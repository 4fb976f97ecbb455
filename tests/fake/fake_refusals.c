// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* fake-refusals DEVICE NAME: meets a refusal that only an adapter's driver gives, and stops. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "tests/programs/common/cases.h"
#include "endpoint.h"
#include "fake.h"

static struct endpoint ep;

static void meet_memlock(void)
{
	if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 65536, 65536 }))
		err(1, "setrlimit");
	fake_refuse_next(ENOMEM);
}

static struct ibv_qp *make_qp(uint32_t depth, uint32_t inline_bytes)
{
	return ibv_create_qp(ep.pd,
			     &(struct ibv_qp_init_attr){ .send_cq = ep.cq,
							 .recv_cq = ep.cq,
							 .cap = { depth, 1, 1, 1, inline_bytes },
							 .qp_type = IBV_QPT_RC });
}

static int pinned_cq(void)
{
	meet_memlock();
	return !ibv_create_cq(ep.context, 4096, NULL, NULL, 0);
}

static int pinned_qp(void)
{
	meet_memlock();
	return !make_qp(1024, 0);
}

static int inline_qp(void)
{
	return !make_qp(1, 2000);
}

/* mlx5 counts max_qp_wr in blocks, and an RC request takes several. */
static int deep_send_queue(void)
{
	struct ibv_device_attr device;

	return !ibv_query_device(ep.context, &device) && !make_qp(device.max_qp_wr, 64);
}

/* efa allows more receives than max_qp_wr, so that is not why the kernel refuses. */
static int deep_receive_queue(void)
{
	struct ibv_qp_init_attr attr = { .send_cq = ep.cq,
					 .recv_cq = ep.cq,
					 .qp_type = IBV_QPT_UD };
	struct ibv_device_attr device;

	if (ibv_query_device(ep.context, &device))
		return 0;
	attr.cap = (struct ibv_qp_cap){ 1, 2 * device.max_qp_wr, 1, 1, 0 };
	fake_refuse_next(ENOMEM);
	return !ibv_create_qp(ep.pd, &attr);
}

static int shared_queue(void)
{
	return !ibv_create_srq(ep.pd, &(struct ibv_srq_init_attr){ .attr = { 16, 1 } });
}

static int grown_cq(void)
{
	return ibv_resize_cq(ep.cq, 256);
}

static int register_dmabuf(int fd)
{
	fake_refuse_next(EBADF);
	return !ibv_reg_dmabuf_mr(ep.pd, 0, fd < 0 ? 0 : 4096, 0, fd, 0);
}

static int dmabuf_probe(void)
{
	return register_dmabuf(-1);
}

static int closed_dmabuf(void)
{
	return register_dmabuf(99);
}

static int empty_region(void)
{
	fake_refuse_next(EINVAL);
	return !ibv_reg_mr(ep.pd, ep.mr->addr, 0, IBV_ACCESS_LOCAL_WRITE);
}

/* A region's two keys differ here, as they do not on Soft-RoCE. */
static int write_with(uint32_t lkey, uint32_t rkey, enum ibv_wc_status status)
{
	struct ibv_sge sge = { (uintptr_t)ep.mr->addr, 8, lkey };
	struct ibv_send_wr *bad, wr = { .sg_list = &sge,
					.num_sge = 1,
					.opcode = IBV_WR_RDMA_WRITE,
					.send_flags = IBV_SEND_SIGNALED,
					.wr.rdma = { sge.addr, rkey } };
	struct ibv_wc wc;

	return !ibv_post_send(ep.qp, &wr, &bad) && fake_execute(ep.qp, status, 0) &&
	       ibv_poll_cq(ep.cq, 1, &wc) == 1;
}

static int rkey_as_lkey(void)
{
	return write_with(ep.mr->rkey, ep.mr->rkey, IBV_WC_LOC_PROT_ERR);
}

static int lkey_as_rkey(void)
{
	return write_with(ep.mr->lkey, ep.mr->lkey, IBV_WC_REM_ACCESS_ERR);
}

static int unresolved(void)
{
	if (endpoint_set_state(&ep, IBV_QPS_RESET) || endpoint_set_state(&ep, IBV_QPS_INIT))
		errx(1, "cannot reset the QP");
	fake_refuse_next(ETIMEDOUT);
	return endpoint_set_state(&ep, IBV_QPS_RTR);
}

static int resolved_later(void)
{
	return unresolved() && !endpoint_set_state(&ep, IBV_QPS_RTR);
}

/* Providers round these sizes up in the caller's attributes, before they ask the kernel. */
static int odd_sizes(void)
{
	struct ibv_srq_init_attr_ex srq = { .attr = { 37, 3 },
					    .comp_mask = IBV_SRQ_INIT_ATTR_PD,
					    .pd = ep.pd };
	int refused = 0;

	ep.options.depth = 37;
	for (int way = 0; way < 4; way++) {
		ep.options.direct = way & 1;
		ep.options.plain = way & 2;
		fake_refuse_next(ENOMEM);
		refused += !endpoint_create_cq_ex(&ep);
		fake_refuse_next(ENOMEM);
		refused += !endpoint_create_qp(&ep);
	}
	fake_refuse_next(ENOMEM);
	refused += !ibv_create_srq(ep.pd, &(struct ibv_srq_init_attr){ .attr = srq.attr });
	fake_refuse_next(ENOMEM);
	refused += !ibv_create_srq_ex(ep.context, &srq);
	fake_refuse_next(0);
	return refused == 10 && endpoint_create_cq_ex(&ep);
}

/* Each connection gets the numbers and keys of the one before. CHURN is "COUNT STATUS". */
static int churn(void)
{
	struct endpoint_options options = ep.options;
	struct ibv_context *context = ep.context;
	char *rest;
	long count = strtol(getenv("CHURN") ?: "2 5", &rest, 10), status = strtol(rest, NULL, 10);

	while (count-- > 0) {
		if (!write_with(ep.mr->lkey, ep.mr->rkey, status))
			return 0;
		endpoint_close(&ep);
		endpoint_open(&ep, context, &options);
	}
	return 1;
}

/* clang-format off */
static const struct named_case cases[] = {
	CASE(pinned_cq), CASE(pinned_qp), CASE(inline_qp), CASE(dmabuf_probe),
	CASE(closed_dmabuf), CASE(unresolved), CASE(resolved_later), CASE(empty_region),
	CASE(rkey_as_lkey), CASE(lkey_as_rkey), CASE(shared_queue), CASE(grown_cq),
	CASE(odd_sizes), CASE(churn), CASE(deep_send_queue), CASE(deep_receive_queue), {},
};
/* clang-format on */

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: fake-refusals DEVICE NAME");
	endpoint_open(
		&ep, ibv_open_device(endpoint_find_device(argv[1])),
		&(struct endpoint_options){ .depth = 16, .datagram = !strcmp(argv[1], "efa_0") });
	if (!find_case(cases, argv[2])->run())
		errx(1, "the call was not refused");
	return 0;
}
