// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* overreach NAME: asks for too much, registers unfit memory, leaks or oversleeps; and some that are sound. */
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/cases.h"
#include "common/rc.h"

#define PAGE 4096

static struct loop loop;
static struct ibv_device_attr limits;
static char plenty[1 << 21] __attribute__((aligned(PAGE)));

static int failure(const void *made)
{
	return made ? 0 : errno;
}

static struct ibv_qp *make_qp(struct ibv_cq *cq, struct ibv_qp_cap cap)
{
	return ibv_create_qp(
		loop.pd, &(struct ibv_qp_init_attr){
				 .send_cq = cq, .recv_cq = cq, .cap = cap, .qp_type = IBV_QPT_RC });
}

static int post(struct ibv_qp *qp, enum ibv_wr_opcode opcode, struct ibv_sge *sge, int count,
		int flags)
{
	static uint64_t id;
	struct ibv_send_wr *bad, wr = {
		.wr_id = ++id,
		.sg_list = sge,
		.num_sge = count,
		.opcode = opcode,
		.send_flags = flags | IBV_SEND_SIGNALED,
		.wr.rdma = { (uintptr_t)loop.buffer, loop.mr->rkey },
	};

	return ibv_post_send(qp, &wr, &bad);
}

static int send_nothing(struct ibv_qp *qp)
{
	return post(qp, IBV_WR_SEND, NULL, 0, 0);
}

static int receive(struct ibv_qp *qp)
{
	struct ibv_recv_wr *bad, wr = {};

	return ibv_post_recv(qp, &wr, &bad);
}

static void write_from(struct ibv_mr *mr)
{
	must(!post(loop.sender, IBV_WR_RDMA_WRITE,
		   &(struct ibv_sge){ (uintptr_t)mr->addr, 8, mr->lkey }, 1, 0));
	must(next_completion(loop.cq).status == IBV_WC_SUCCESS);
}

static void move(struct ibv_qp *qp, enum ibv_qp_state state)
{
	must(!ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE));
}

static int deep_qp(void)
{
	return failure(make_qp(loop.cq, (struct ibv_qp_cap){ 1, limits.max_qp_wr + 1, 1, 1, 0 }));
}

static int wide_qp(void)
{
	return failure(make_qp(loop.cq, (struct ibv_qp_cap){ 1, 1, limits.max_sge + 1, 1, 0 }));
}

static int inline_qp(void)
{
	return failure(make_qp(loop.cq, (struct ibv_qp_cap){ 1, 1, 1, 1, 912 }));
}

/* No mistake: it finds the limit by halves, and its last try fails. */
static int inline_probe(void)
{
	must(!ibv_destroy_qp(must(make_qp(loop.cq, (struct ibv_qp_cap){ 1, 1, 1, 1, 512 }))));
	return !inline_qp();
}

static int deep_srq(void)
{
	return failure(ibv_create_srq(
		loop.pd, &(struct ibv_srq_init_attr){ .attr = { limits.max_srq_wr + 1, 1 } }));
}

static int wide_srq(void)
{
	return failure(ibv_create_srq(
		loop.pd, &(struct ibv_srq_init_attr){ .attr = { 16, limits.max_srq_sge + 1 } }));
}

static int grown_cq(void)
{
	return ibv_resize_cq(loop.cq, limits.max_cqe + 1);
}

static int no_such_vector(void)
{
	return failure(ibv_create_cq(loop.context, 1, NULL, NULL, loop.context->num_comp_vectors));
}

static int to_rtr(struct ibv_qp *qp, int gid_index)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT,
				    .port_num = 1,
				    .path_mtu = IBV_MTU_1024,
				    .dest_qp_num = qp->qp_num,
				    .ah_attr = path_to_self(loop.context) };

	must(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	attr.ah_attr.grh.sgid_index = gid_index;
	return ibv_modify_qp(qp, &attr,
			     IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				     IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				     IBV_QP_MIN_RNR_TIMER);
}

static int to_rts(struct ibv_qp_attr attr)
{
	struct ibv_qp *qp = create_rc(loop.pd, loop.cq);

	must(!to_rtr(qp, GID_INDEX));
	attr.qp_state = IBV_QPS_RTS;
	return ibv_modify_qp(qp, &attr,
			     IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				     IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
}

static int many_reads(void)
{
	return to_rts((struct ibv_qp_attr){ .max_rd_atomic = 200 });
}

static int long_timeout(void)
{
	return to_rts((struct ibv_qp_attr){ .timeout = 40 });
}

/* No mistake: the second try succeeds. */
static int modify_again(void)
{
	struct ibv_qp *qp = create_rc(loop.pd, loop.cq);

	must(to_rtr(qp, 9));
	return to_rtr(qp, GID_INDEX);
}

static int wide_send(void)
{
	return post(loop.sender, IBV_WR_SEND, (struct ibv_sge[MAX_SGE + 1]){}, MAX_SGE + 1, 0);
}

static int wide_receive(void)
{
	struct ibv_recv_wr *bad,
		wr = { .sg_list = (struct ibv_sge[MAX_SGE + 1]){}, .num_sge = MAX_SGE + 1 };

	return ibv_post_recv(loop.receiver, &wr, &bad);
}

static int long_inline(void)
{
	struct ibv_sge sge = loop_sge(&loop, 0, 900);

	return post(loop.sender, IBV_WR_RDMA_WRITE, &sge, 1, IBV_SEND_INLINE);
}

static int many_receives(void)
{
	int error;

	while (!(error = receive(loop.receiver)))
		;
	return error;
}

/* Fills the sender's queue, and then has every request complete. */
static void fill_and_drain(void)
{
	int pending = 0;

	must(!ibv_modify_qp(loop.receiver, &(struct ibv_qp_attr){ .min_rnr_timer = 30 },
			    IBV_QP_MIN_RNR_TIMER));
	while (!send_nothing(loop.sender))
		pending++;
	for (int i = 0; i < pending; i++)
		must(!receive(loop.receiver));
	for (int i = 0; i < 2 * pending; i++)
		must(next_completion(loop.cq).status == IBV_WC_SUCCESS);
}

/* No mistake, nor is the next. */
static int drain_and_post(void)
{
	fill_and_drain();
	write_from(loop.mr);
	return 0;
}

static int drain_and_go_on(void)
{
	fill_and_drain();
	return receive(loop.receiver);
}

static int reset_without_receives(void)
{
	must(!receive(loop.receiver) && !receive(loop.receiver));
	move(loop.sender, IBV_QPS_RESET);
	move(loop.receiver, IBV_QPS_RESET);
	connect_rc(loop.sender, loop.receiver->qp_num);
	connect_rc(loop.receiver, loop.sender->qp_num);
	must(!send_nothing(loop.sender));
	return next_completion(loop.cq).status;
}

static char *map(int protection, int flags, int fd)
{
	char *memory = mmap(NULL, 3 * PAGE, protection, flags, fd, 0);

	must(memory != MAP_FAILED);
	return memory;
}

static int register_pages(void *memory, int access)
{
	return failure(ibv_reg_mr(loop.pd, memory, 3 * PAGE, access));
}

static int hole(void)
{
	char *memory = map(PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	must(!munmap(memory + PAGE, PAGE));
	return register_pages(memory, IBV_ACCESS_LOCAL_WRITE);
}

/* CUDA reserves the addresses of a GPU's memory in this way. */
static int no_access(void)
{
	return register_pages(map(PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1),
			      IBV_ACCESS_LOCAL_WRITE);
}

static int read_only(void)
{
	return register_pages(map(PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1),
			      IBV_ACCESS_LOCAL_WRITE);
}

static int short_file(void)
{
	return register_pages(map(PROT_READ | PROT_WRITE, MAP_SHARED, memfd_create("short", 0)),
			      IBV_ACCESS_LOCAL_WRITE);
}

static int negative_length(void)
{
	return failure(ibv_reg_mr(loop.pd, plenty, -(size_t)PAGE, IBV_ACCESS_LOCAL_WRITE));
}

static int on_demand(void)
{
	return register_pages(plenty, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_ON_DEMAND);
}

static int dmabuf(void)
{
	return failure(
		ibv_reg_dmabuf_mr(loop.pd, 0, PAGE, 0, STDIN_FILENO, IBV_ACCESS_LOCAL_WRITE));
}

static int register_and_write(size_t step, int access)
{
	struct ibv_mr *mrs[sizeof(plenty) / (8 * PAGE)];
	size_t count = 0;
	struct rlimit old;
	int error;

	must(!getrlimit(RLIMIT_MEMLOCK, &old));
	must(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 3 << 19, old.rlim_max }));
	while ((mrs[count] = ibv_reg_mr(loop.pd, plenty + count * step, 8 * PAGE, access)))
		write_from(mrs[count++]);
	error = errno;
	while (count)
		must(!ibv_dereg_mr(mrs[--count]));
	must(!setrlimit(RLIMIT_MEMLOCK, &old));
	return error;
}

static int same_region_again(void)
{
	return register_and_write(0, ALL_ACCESS);
}

static int region_per_message(void)
{
	return register_and_write(8 * PAGE, IBV_ACCESS_LOCAL_WRITE);
}

/* A peer may still use these, so they are no leak. */
static int regions_for_peers(void)
{
	return register_and_write(8 * PAGE, ALL_ACCESS);
}

static int use_up_files(bool working)
{
	struct rlimit old, few;
	int error, next = dup(STDIN_FILENO);

	must(!getrlimit(RLIMIT_NOFILE, &old));
	few = (struct rlimit){ next + 40, old.rlim_max };
	must(!setrlimit(RLIMIT_NOFILE, &few));
	while (ibv_create_comp_channel(loop.context))
		if (working)
			write_from(loop.mr);
	error = errno;
	must(!setrlimit(RLIMIT_NOFILE, &old));
	return error;
}

static int channel_per_message(void)
{
	return use_up_files(true);
}

static int many_channels(void)
{
	return use_up_files(false);
}

static void wake(int number)
{
}

static struct ibv_cq *sleeper(struct ibv_qp **qp)
{
	struct ibv_cq *cq = must(ibv_create_cq(loop.context, 8, NULL,
					       must(ibv_create_comp_channel(loop.context)), 0));

	*qp = create_rc(loop.pd, cq);
	move(loop.receiver, IBV_QPS_RESET);
	connect_rc(loop.receiver, (*qp)->qp_num);
	connect_rc(*qp, loop.receiver->qp_num);
	return cq;
}

static int sleep_on(struct ibv_cq *cq)
{
	void *context;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = wake }, NULL);
	alarm(1);
	if (ibv_get_cq_event(cq->channel, &cq, &context))
		return errno;
	alarm(0);
	return 0;
}

/* The other end's receive shows that the send has completed. */
static void send_unpolled(struct ibv_qp *qp)
{
	must(!receive(loop.receiver) && !send_nothing(qp));
	next_completion(loop.cq);
	usleep(100000);
}

static int armed_late(void)
{
	struct ibv_qp *qp;
	struct ibv_cq *cq = sleeper(&qp);

	send_unpolled(qp);
	must(!ibv_req_notify_cq(cq, 0));
	return sleep_on(cq);
}

static int armed_once(void)
{
	struct ibv_qp *qp;
	struct ibv_cq *cq = sleeper(&qp);

	must(!ibv_req_notify_cq(cq, 0));
	send_unpolled(qp);
	must(!sleep_on(cq));
	next_completion(cq);
	send_unpolled(qp);
	return sleep_on(cq);
}

static int solicited_only(void)
{
	struct ibv_qp *qp;
	struct ibv_cq *cq = sleeper(&qp);

	must(!receive(qp) && !ibv_req_notify_cq(cq, 1) && !send_nothing(loop.receiver));
	next_completion(loop.cq);
	return sleep_on(cq);
}

/* No mistake: nothing comes. */
static int idle_sleep(void)
{
	struct ibv_qp *qp;
	struct ibv_cq *cq = sleeper(&qp);

	send_unpolled(qp);
	must(!receive(qp) && !ibv_req_notify_cq(cq, 0));
	next_completion(cq);
	return sleep_on(cq);
}

/* No mistake: it waits for another CQ of the channel, and reaps its sends when it wakes. */
static int lazy_reaping(void)
{
	struct ibv_qp *qp;
	struct ibv_cq *cq = sleeper(&qp);

	send_unpolled(qp);
	must(!ibv_req_notify_cq(must(ibv_create_cq(loop.context, 8, NULL, cq->channel, 0)), 0));
	return sleep_on(cq);
}

static int churn(void)
{
	for (int i = 0; i < 150; i++) {
		struct ibv_mr *mr =
			must(ibv_reg_mr(loop.pd, plenty, sizeof(plenty), IBV_ACCESS_LOCAL_WRITE));

		write_from(mr);
		must(!ibv_dereg_mr(mr));
	}
	return 0;
}

/* Each message finds no receive at first, and waits 164 ms for its second try. */
static int late_receives(void)
{
	must(!ibv_modify_qp(loop.receiver, &(struct ibv_qp_attr){ .min_rnr_timer = 28 },
			    IBV_QP_MIN_RNR_TIMER));
	for (int i = 0; i < 4; i++) {
		must(!send_nothing(loop.sender));
		usleep(30000);
		must(!receive(loop.receiver));
		must(!next_completion(loop.cq).status && !next_completion(loop.cq).status);
	}
	return 0;
}

/* The peer drops the first try, because it is not yet in RTR. */
static int late_peer(void)
{
	struct ibv_qp *qp = create_rc(loop.pd, loop.cq);

	move(loop.sender, IBV_QPS_RESET);
	connect_rc(loop.sender, qp->qp_num);
	loop_post_write(&loop, 1);
	usleep(100000);
	connect_rc(qp, loop.sender->qp_num);
	return next_completion(loop.cq).status;
}

/* clang-format off */
static const struct named_case cases[] = {
	CASE(deep_qp), CASE(wide_qp), CASE(inline_qp), CASE(inline_probe), CASE(deep_srq),
	CASE(wide_srq), CASE(grown_cq), CASE(no_such_vector), CASE(many_reads), CASE(long_timeout),
	CASE(modify_again), CASE(wide_send), CASE(wide_receive), CASE(long_inline),
	CASE(many_receives), CASE(drain_and_post), CASE(drain_and_go_on),
	CASE(reset_without_receives), CASE(hole), CASE(no_access), CASE(read_only), CASE(short_file),
	CASE(negative_length), CASE(on_demand), CASE(dmabuf), CASE(same_region_again),
	CASE(region_per_message), CASE(regions_for_peers), CASE(channel_per_message),
	CASE(many_channels), CASE(armed_late), CASE(armed_once), CASE(solicited_only),
	CASE(idle_sleep), CASE(churn), CASE(late_receives), CASE(late_peer),
	CASE(lazy_reaping), {},
};
/* clang-format on */

static int run_case(char **words)
{
	const struct named_case *chosen = find_case(cases, *words);
	int error;

	loop_open(&loop);
	must(!ibv_query_device(loop.context, &limits));
	error = chosen->run();
	puts(strerror(error));
	return !!error;
}

int main(int argc, char **argv)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	/* It lifts the locked-memory limit. A device that is open refuses new credentials. */
	must(!syscall(SYS_capget, &header, sets));
	sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective &= ~CAP_TO_MASK(CAP_IPC_LOCK);
	must(!syscall(SYS_capset, &header, sets));
	return run_cases(argv + 1, true, run_case);
}
