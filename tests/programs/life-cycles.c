// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Makes and destroys every kind of object. Each call is first made to fail, by
 * taking the device's descriptor away. Prints each call's event and errno, and
 * waits for SIGUSR1 while all the objects live.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "common/rc.h"

static struct ibv_context *context;
static char buffer[8192];

#define NOTE(event, failed) printf("%s %d\n", #event, (failed) ? errno : 0)

/* For calls that return an object, and those that return an errno. */
#define MADE(event, call)                    \
	({                                   \
		__auto_type object = (call); \
		NOTE(event, !object);        \
		object;                      \
	})
#define DONE(event, call) printf("%s %d\n", #event, (call))

#define TWICE(how, event, call)               \
	({                                    \
		int cmd_fd = context->cmd_fd; \
		context->cmd_fd = -1;         \
		how(event, call);             \
		context->cmd_fd = cmd_fd;     \
		how(event, call);             \
	})
#define MAKE(event, call) must(TWICE(MADE, event, call))
#define DO(event, call) TWICE(DONE, event, call)

/* Soft-RoCE has none of these. */
static void try_unsupported(struct ibv_pd *pd, struct ibv_cq *cq, struct ibv_qp *qp)
{
	struct ibv_xrcd_init_attr xrcd = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};
	struct ibv_wq_init_attr wq = { .max_wr = 9, .max_sge = 2, .pd = pd, .cq = cq };
	struct ibv_flow_attr flow = { .size = sizeof(flow), .priority = 3, .port = 1 };
	struct ibv_modify_cq_attr moderation = { IBV_CQ_ATTR_MODERATE, { 5, 6 } };

	MADE(open_xrcd, ibv_open_xrcd(context, &xrcd));
	MADE(create_wq, ibv_create_wq(context, &wq));
	MADE(create_flow, ibv_create_flow(qp, &flow));
	MADE(reg_dmabuf_mr, ibv_reg_dmabuf_mr(pd, 16, 4096, 32, 0, IBV_ACCESS_LOCAL_WRITE));
	DONE(modify_cq, ibv_modify_cq(cq, &moderation));
}

static void exceed_memlock(struct ibv_pd *pd)
{
	static char large[1 << 20];
	struct rlimit limit = { 64 << 10, 64 << 10 };

	must(!setrlimit(RLIMIT_MEMLOCK, &limit));
	MADE(reg_mr, ibv_reg_mr(pd, large, sizeof(large), 0));
}

int main(void)
{
	static const union ibv_gid group = { .raw = { 0xff, 0x0e, [15] = 0x42 } };
	struct ibv_srq_init_attr srq_init = { .attr = { .max_wr = 30, .max_sge = 2 } };
	struct ibv_qp_init_attr init = { .cap = default_caps(), .qp_type = IBV_QPT_UD };
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = 0x1234 };
	struct ibv_srq_attr srq_attr = { .srq_limit = 4 };
	struct ibv_comp_channel *channel;
	struct ibv_ah_attr path;
	struct ibv_srq *srq;
	struct ibv_pd *pd;
	struct ibv_mr *mr;
	struct ibv_mw *mw;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_ah *ah;

	prepare_pauses();
	context = open_first_device();
	path = path_to_self(context);
	pd = MAKE(alloc_pd, ibv_alloc_pd(context));
	mr = MAKE(reg_mr, ibv_reg_mr(pd, buffer, sizeof(buffer), ALL_ACCESS));
	mw = MAKE(alloc_mw, ibv_alloc_mw(pd, IBV_MW_TYPE_2));
	channel = MAKE(create_comp_channel, ibv_create_comp_channel(context));
	cq = MAKE(create_cq, ibv_create_cq(context, 20, NULL, channel, 0));
	DO(resize_cq, ibv_resize_cq(cq, 100));
	srq = MAKE(create_srq, ibv_create_srq(pd, &srq_init));
	DO(modify_srq, ibv_modify_srq(srq, &srq_attr, IBV_SRQ_LIMIT));
	init.send_cq = init.recv_cq = cq;
	init.srq = srq;
	qp = MAKE(create_qp, ibv_create_qp(pd, &init));
	DO(modify_qp,
	   ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
	ah = MAKE(create_ah, ibv_create_ah(pd, &path));
	DO(attach_mcast, ibv_attach_mcast(qp, &group, 0xc001));
	try_unsupported(pd, cq, qp);
	exceed_memlock(pd);
	printf("{\"addr\": %zu, \"lkey\": %u, \"rkey\": %u, \"qp_num\": %u, \"cqe\": %d, ",
	       (size_t)buffer, mr->lkey, mr->rkey, qp->qp_num, cq->cqe);
	printf("\"mw_rkey\": %u, \"srq_wr\": %u}\n", mw->rkey, srq_init.attr.max_wr);
	pause_for_signal();

	/* Each of these is still in use. */
	DONE(destroy_qp, ibv_destroy_qp(qp));
	DONE(destroy_srq, ibv_destroy_srq(srq));
	DONE(destroy_cq, ibv_destroy_cq(cq));
	DONE(destroy_comp_channel, ibv_destroy_comp_channel(channel));
	DONE(dealloc_pd, ibv_dealloc_pd(pd));

	DO(detach_mcast, ibv_detach_mcast(qp, &group, 0xc001));
	DO(destroy_ah, ibv_destroy_ah(ah));
	DO(destroy_qp, ibv_destroy_qp(qp));
	DO(destroy_srq, ibv_destroy_srq(srq));
	DO(destroy_cq, ibv_destroy_cq(cq));
	DONE(destroy_comp_channel, ibv_destroy_comp_channel(channel));
	DO(dealloc_mw, ibv_dealloc_mw(mw));
	DO(dereg_mr, ibv_dereg_mr(mr));
	DO(dealloc_pd, ibv_dealloc_pd(pd));
	DONE(close_device, ibv_close_device(context));
	return 0;
}
