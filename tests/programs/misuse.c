// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* misuse NAME: makes one mistake in setting up or tearing down, and prints what comes of it. */
#include <arpa/inet.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/cases.h"
#include "common/rc.h"

#define INIT_MASK (IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS)
#define RTR_MASK                                                                        \
	(IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | \
	 IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define NOBODY 65534

static struct loop loop;
static struct ibv_qp *qp;
static struct ibv_qp_attr attr;
static const struct ibv_qp_attr sound_attr = {
	.port_num = 1,
	.path_mtu = IBV_MTU_1024,
	.ah_attr = { .grh = { .sgid_index = GID_INDEX, .hop_limit = 3 },
		     .is_global = 1,
		     .port_num = 1 },
};
static char plenty[1 << 20];

static int modify(enum ibv_qp_state state, int mask)
{
	attr.qp_state = state;
	return ibv_modify_qp(qp, &attr, mask);
}

static int to_rtr(int mask)
{
	must(!modify(IBV_QPS_INIT, INIT_MASK));
	return modify(IBV_QPS_RTR, mask);
}

static int skipped_state(void)
{
	return modify(IBV_QPS_RTR, RTR_MASK);
}

/* It goes on regardless, and a peer sends to it. */
static int missing_attribute(void)
{
	struct ibv_qp *peer = create_rc(loop.pd, loop.cq);

	attr.dest_qp_num = peer->qp_num;
	to_rtr(RTR_MASK & ~IBV_QP_MIN_RNR_TIMER);
	connect_rc(peer, qp->qp_num);
	must(!ibv_post_send(
		peer,
		&(struct ibv_send_wr){ .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED },
		&(struct ibv_send_wr *){ NULL }));
	return modify(IBV_QPS_RTS, IBV_QP_STATE | IBV_QP_SQ_PSN);
}

static int extra_attribute(void)
{
	return modify(IBV_QPS_INIT, INIT_MASK | IBV_QP_QKEY);
}

static int no_such_port(void)
{
	attr.port_num = 2;
	return modify(IBV_QPS_INIT, INIT_MASK);
}

static int early_send(void)
{
	struct ibv_send_wr *bad, wr = { .opcode = IBV_WR_SEND };

	must(!to_rtr(RTR_MASK));
	return ibv_post_send(qp, &wr, &bad);
}

static int no_grh(void)
{
	attr.ah_attr.is_global = 0;
	return to_rtr(RTR_MASK);
}

static int handle_without_grh(void)
{
	attr.ah_attr = (struct ibv_ah_attr){ .dlid = 3, .port_num = 1 };
	return ibv_create_ah(loop.pd, &attr.ah_attr) ? 0 : errno;
}

static int empty_gid_slot(void)
{
	attr.ah_attr.grh.sgid_index = 9;
	return to_rtr(RTR_MASK);
}

static int gid_of_other_family(void)
{
	attr.ah_attr.grh.sgid_index = 0;
	return to_rtr(RTR_MASK);
}

static int to_peer_at(const char *gid, uint8_t gid_index)
{
	attr.ah_attr.grh.sgid_index = gid_index;
	must(inet_pton(AF_INET6, gid, attr.ah_attr.grh.dgid.raw));
	return to_rtr(RTR_MASK);
}

static int link_local_peer(void)
{
	return to_peer_at("fe80::2", 0);
}

static int other_subnet(void)
{
	return to_peer_at("::ffff:198.51.100.7", GID_INDEX);
}

static int unknown_flag(void)
{
	return ibv_reg_mr(loop.pd, plenty, 64, 1 << 15) ? 0 : errno;
}

/* Root is exempt from the limit. */
static int register_under_limit(size_t size, int count)
{
	int error = 0;

	must(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 1 << 18, 1 << 18 }));
	must(!seteuid(NOBODY));
	for (int i = 0; i < count && !error; i++)
		if (!ibv_reg_mr(loop.pd, plenty + i * size, size, IBV_ACCESS_LOCAL_WRITE))
			error = errno;
	must(!seteuid(0));
	return error;
}

static int one_large_region(void)
{
	return register_under_limit(sizeof(plenty), 1);
}

static int many_small_regions(void)
{
	return register_under_limit(sizeof(plenty) / 32, 32);
}

static int remote_write_alone(void)
{
	return ibv_reg_mr(loop.pd, plenty, 64, IBV_ACCESS_REMOTE_WRITE) ? 0 : errno;
}

static int busy_pd(void)
{
	return ibv_dealloc_pd(loop.pd);
}

/* It then cleans up in the right order. */
static int busy_cq(void)
{
	int error = ibv_destroy_cq(loop.cq);

	must(!ibv_destroy_qp(qp));
	loop_close(&loop);
	return error;
}

/* No mistake that matters: it ignores the refusal, and frees the rest. */
static int pd_left_to_exit(void)
{
	struct ibv_pd *pd = must(ibv_alloc_pd(loop.context));
	struct ibv_mr *mr = must(ibv_reg_mr(pd, plenty, 64, 0));

	must(ibv_dealloc_pd(pd));
	return ibv_dereg_mr(mr);
}

static int busy_channel(void)
{
	struct ibv_comp_channel *channel = must(ibv_create_comp_channel(loop.context));

	must(ibv_create_cq(loop.context, 1, NULL, channel, 0));
	return ibv_destroy_comp_channel(channel);
}

/* Each receive on a QP in ERR gives a completion at once. */
static struct ibv_cq *cq_with_flushes(struct ibv_comp_channel *channel, int count)
{
	struct ibv_cq *cq = must(ibv_create_cq(loop.context, 1, NULL, channel, 0));
	struct ibv_recv_wr *bad, wr = {};

	qp = create_rc(loop.pd, cq);
	must(!modify(IBV_QPS_INIT, INIT_MASK));
	must(!ibv_req_notify_cq(cq, 0));
	while (count--)
		must(!ibv_post_recv(qp, &wr, &bad));
	must(!modify(IBV_QPS_ERR, IBV_QP_STATE));
	return cq;
}

static void *destroy(void *cq)
{
	ibv_destroy_cq(cq);
	return NULL;
}

/* In a thread, so that the next case can run. */
static int hang_destroying(struct ibv_cq *cq)
{
	pthread_t thread;

	must(!ibv_destroy_qp(qp));
	must(!pthread_create(&thread, NULL, destroy, cq));
	sleep(1);
	return pthread_tryjoin_np(thread, NULL);
}

static int unacked_cq_event(void)
{
	struct ibv_comp_channel *channel = must(ibv_create_comp_channel(loop.context));
	struct ibv_cq *cq = cq_with_flushes(channel, 1);
	void *context;

	must(!ibv_get_cq_event(channel, &cq, &context));
	return hang_destroying(cq);
}

static int unacked_async_event(void)
{
	struct ibv_cq *cq = cq_with_flushes(NULL, 8);
	struct ibv_async_event event;

	must(!ibv_get_async_event(loop.context, &event));
	return hang_destroying(cq);
}

/* rxe is so quick on one host that only a chain can fill its queue. */
static int post_chain(unsigned int flags)
{
	struct ibv_send_wr *bad, chain[4 * QUEUE_DEPTH] = {};

	for (int i = 0; i < 4 * QUEUE_DEPTH; i++)
		chain[i] = (struct ibv_send_wr){ .wr_id = i,
						 .opcode = IBV_WR_RDMA_WRITE,
						 .send_flags = flags,
						 .next = i + 1 < 4 * QUEUE_DEPTH ? &chain[i + 1] :
										   NULL };
	return ibv_post_send(loop.sender, chain, &bad);
}

static int long_chain(void)
{
	return post_chain(IBV_SEND_SIGNALED);
}

static int unsignalled_chain(void)
{
	return post_chain(0);
}

static int huge_queue(void)
{
	return ibv_create_cq(loop.context, 1 << 30, NULL, NULL, 0) ? 0 : errno;
}

/* No mistake: it asks for too much, and then makes do. */
static int probe(void)
{
	must(huge_queue());
	loop_write(&loop, 1);
	return 0;
}

/* No mistake: one QP is used for two connections. */
static int reconnect(void)
{
	loop_write(&loop, 1);
	attr.qp_state = IBV_QPS_RESET;
	must(!ibv_modify_qp(loop.sender, &attr, IBV_QP_STATE));
	must(!ibv_destroy_qp(loop.receiver));
	connect_rc(loop.sender, qp->qp_num);
	connect_rc(qp, loop.sender->qp_num);
	loop_write(&loop, 2);
	return 0;
}

/* clang-format off */
static const struct named_case cases[] = {
	CASE(skipped_state), CASE(missing_attribute), CASE(extra_attribute), CASE(no_such_port),
	CASE(early_send), CASE(no_grh), CASE(handle_without_grh), CASE(empty_gid_slot),
	CASE(gid_of_other_family),
	CASE(link_local_peer), CASE(other_subnet), CASE(one_large_region),
	CASE(many_small_regions), CASE(remote_write_alone), CASE(busy_pd), CASE(busy_cq),
	CASE(busy_channel), CASE(unacked_cq_event), CASE(unacked_async_event), CASE(huge_queue),
	CASE(long_chain), CASE(unsignalled_chain), CASE(probe), CASE(reconnect),
	CASE(unknown_flag), CASE(pd_left_to_exit), {},
};
/* clang-format on */

static int run_case(char **words)
{
	const struct named_case *chosen = find_case(cases, *words);
	int error;

	loop_open(&loop);
	qp = create_rc(loop.pd, loop.cq);
	attr = sound_attr;
	attr.dest_qp_num = qp->qp_num;
	must(!ibv_query_gid(loop.context, 1, GID_INDEX, &attr.ah_attr.grh.dgid));
	error = chosen->run();
	puts(strerror(error));
	return !!error;
}

int main(int argc, char **argv)
{
	return run_cases(argv + 1, true, run_case);
}
