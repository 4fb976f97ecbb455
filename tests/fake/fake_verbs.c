// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * fake-verbs DEVICE [datagram] [direct] [plain] [bare_cq] [srq]
 *
 * Opens an endpoint on a memory-backed device, prints a line of JSON about it,
 * and then obeys standard input. A line there is a command and its KEY=NUMBER
 * arguments, and is answered by a line of JSON: the call's result, or the
 * completions polled. The commands are in the table at the end.
 */
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/efadv.h>

#include "endpoint.h"
#include "fake.h"

#define DEPTH 64
#define MAX_CHAIN 1024
#define MAX_SGE 8
#define SGE_SPACING 0x1000
#define REMOTE_ADDR 0xabcd0000
#define REMOTE_KEY 0x77
#define REMOTE_QPN 0x4321
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

static struct endpoint ep;
static char line[512];
static struct ibv_send_wr chain[MAX_CHAIN];
static struct ibv_sge chain_sges[MAX_CHAIN][MAX_SGE];
static int chain_length;

/* Returns the text after the next " KEY=". */
static const char *find_value(const char *from, const char *key)
{
	char pattern[32];
	int length = snprintf(pattern, sizeof(pattern), " %s=", key);

	from = strstr(from, pattern);
	return from ? from + length : NULL;
}

static uint64_t argument(const char *key, uint64_t otherwise)
{
	const char *value = find_value(line, key);

	return value ? strtoull(value, NULL, 0) : otherwise;
}

/* Each "sge=LENGTH" adds an entry. */
static int read_sges(struct ibv_sge *sges)
{
	const char *value = line;
	int n;

	for (n = 0; n < MAX_SGE && (value = find_value(value, "sge")); n++)
		sges[n] = (struct ibv_sge){
			.addr = (uintptr_t)ep.mr->addr + (size_t)n * SGE_SPACING,
			.length = strtoul(value, NULL, 0),
			.lkey = ep.mr->lkey,
		};
	return n;
}

static void answer(int result)
{
	printf("%d\n", result);
}

static void add_request(void)
{
	struct ibv_send_wr *wr = &chain[chain_length];

	if (chain_length == MAX_CHAIN)
		errx(1, "a chain holds at most %d requests", MAX_CHAIN);
	*wr = (struct ibv_send_wr){
		.wr_id = argument("wr_id", 0),
		.sg_list = chain_sges[chain_length],
		.num_sge = read_sges(chain_sges[chain_length]),
		.opcode = argument("opcode", IBV_WR_SEND),
		.send_flags = argument("flags", IBV_SEND_SIGNALED),
		.imm_data = htobe32(argument("imm", 0)),
		.wr.rdma = { REMOTE_ADDR, REMOTE_KEY },
	};
	if (ep.ah) {
		wr->wr.ud.ah = ep.ah;
		wr->wr.ud.remote_qpn = REMOTE_QPN;
		wr->wr.ud.remote_qkey = ENDPOINT_QKEY;
	} else if (wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr->wr.atomic.compare_add = 1;
		wr->wr.atomic.rkey = REMOTE_KEY;
	}
	if (chain_length)
		wr[-1].next = wr;
	answer(++chain_length);
}

static void post_send(void)
{
	struct ibv_send_wr *bad;

	answer(ibv_post_send(ep.qp, chain, &bad));
	chain_length = 0;
}

static void build_operation(const struct ibv_send_wr *wr)
{
	switch (wr->opcode) {
	case IBV_WR_SEND:
		ibv_wr_send(ep.qp_ex);
		break;
	case IBV_WR_SEND_WITH_IMM:
		ibv_wr_send_imm(ep.qp_ex, wr->imm_data);
		break;
	case IBV_WR_RDMA_READ:
		ibv_wr_rdma_read(ep.qp_ex, REMOTE_KEY, REMOTE_ADDR);
		break;
	case IBV_WR_RDMA_WRITE:
		ibv_wr_rdma_write(ep.qp_ex, REMOTE_KEY, REMOTE_ADDR);
		break;
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		ibv_wr_rdma_write_imm(ep.qp_ex, REMOTE_KEY, REMOTE_ADDR, wr->imm_data);
		break;
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		ibv_wr_atomic_fetch_add(ep.qp_ex, REMOTE_KEY, REMOTE_ADDR, 1);
		break;
	default:
		errx(1, "cannot build opcode %d", wr->opcode);
	}
}

static void build_data(const struct ibv_send_wr *wr)
{
	struct ibv_data_buf buffers[MAX_SGE];
	const struct ibv_sge *sge = wr->sg_list;
	bool is_inline = wr->send_flags & IBV_SEND_INLINE;

	for (int i = 0; i < wr->num_sge; i++)
		buffers[i] = (struct ibv_data_buf){ ep.mr->addr, sge[i].length };

	if (is_inline && wr->num_sge == 1)
		ibv_wr_set_inline_data(ep.qp_ex, ep.mr->addr, sge->length);
	else if (is_inline)
		ibv_wr_set_inline_data_list(ep.qp_ex, wr->num_sge, buffers);
	else if (wr->num_sge == 1)
		ibv_wr_set_sge(ep.qp_ex, sge->lkey, sge->addr, sge->length);
	else
		ibv_wr_set_sge_list(ep.qp_ex, wr->num_sge, sge);
}

static void build_address(void)
{
	if (ep.ah)
		ibv_wr_set_ud_addr(ep.qp_ex, ep.ah, REMOTE_QPN, ENDPOINT_QKEY);
}

static void build_chain(void)
{
	bool address_first = argument("address_first", false);

	if (!ep.qp_ex)
		errx(1, "a plain QP has no ibv_wr_* calls");
	ibv_wr_start(ep.qp_ex);
	for (int i = 0; i < chain_length; i++) {
		ep.qp_ex->wr_id = chain[i].wr_id;
		ep.qp_ex->wr_flags = chain[i].send_flags & ~IBV_SEND_INLINE;
		build_operation(&chain[i]);
		if (address_first)
			build_address();
		build_data(&chain[i]);
		if (!address_first)
			build_address();
	}
	chain_length = 0;
}

static void wr_complete(void)
{
	build_chain();
	answer(ibv_wr_complete(ep.qp_ex));
}

static void wr_abort(void)
{
	build_chain();
	ibv_wr_abort(ep.qp_ex);
	answer(0);
}

static void post_recv(void)
{
	struct ibv_sge sges[MAX_SGE];
	struct ibv_recv_wr *bad, wr = {
		.wr_id = argument("wr_id", 0),
		.sg_list = sges,
		.num_sge = read_sges(sges),
	};

	answer(ep.srq ? ibv_post_srq_recv(ep.srq, &wr, &bad) : ibv_post_recv(ep.qp, &wr, &bad));
}

static void execute(void)
{
	answer(fake_execute(ep.qp, argument("status", IBV_WC_SUCCESS), argument("vendor_err", 0)));
}

static void receive(void)
{
	struct ibv_wc wc = {
		.status = argument("status", IBV_WC_SUCCESS),
		.vendor_err = argument("vendor_err", 0),
		.byte_len = argument("length", 0),
		.imm_data = htobe32(argument("imm", 0)),
		.src_qp = argument("src_qp", 0),
		.wc_flags = find_value(line, "imm") ? IBV_WC_WITH_IMM : 0,
		.slid = argument("slid", 0),
	};

	answer(fake_receive(ep.qp, &wc));
}

static void print_completion(int index, uint64_t wr_id, int status)
{
	printf("%s[%" PRIu64 ", %d]", index ? ", " : "", wr_id, status);
}

static void poll_cq(void)
{
	struct ibv_wc wc[2 * DEPTH];
	int polled;

	/* Whatever the provider leaves unwritten must not pass for a value. */
	memset(wc, 0xa5, sizeof(wc));
	polled = ibv_poll_cq(ep.cq, ARRAY_SIZE(wc), wc);
	if (polled < 0)
		errx(1, "ibv_poll_cq returned %d", polled);
	printf("[");
	for (int i = 0; i < polled; i++)
		print_completion(i, wc[i].wr_id, wc[i].status);
	printf("]\n");
}

static void start_poll(void)
{
	struct ibv_poll_cq_attr attr = { .comp_mask = argument("comp_mask", 0) };
	int error, polled;

	if (!ep.cq_ex)
		errx(1, "a plain CQ has no ibv_start_poll");
	error = ibv_start_poll(ep.cq_ex, &attr);
	printf("[");
	for (polled = 0; !error; error = ibv_next_poll(ep.cq_ex))
		print_completion(polled++, ep.cq_ex->wr_id, ep.cq_ex->status);
	printf("]\n");
	if (polled)
		ibv_end_poll(ep.cq_ex);
	if (error != ENOENT && !attr.comp_mask)
		errx(1, "polling returned %d", error);
}

static void modify_qp(void)
{
	answer(endpoint_set_state(&ep, argument("state", IBV_QPS_RESET)));
}

static void refuse_cq(void)
{
	fake_refuse_next((int)argument("error", ENOMEM));
	answer(endpoint_create_cq_ex(&ep) ? 0 : errno);
}

static void refuse_qp(void)
{
	fake_refuse_next((int)argument("error", ENOMEM));
	answer(endpoint_create_qp(&ep) ? 0 : errno);
}

static const struct {
	const char *name;
	void (*run)(void);
} commands[] = {
	/* wr_id, opcode, flags, imm, sge...: adds to the chain of sends */
	{ "request", add_request },
	/* These three hand the chain over. The last two take address_first. */
	{ "post_send", post_send },
	{ "wr_complete", wr_complete },
	{ "wr_abort", wr_abort },
	{ "post_recv", post_recv }, /* wr_id, sge... */
	{ "execute", execute },	    /* status, vendor_err */
	/* status, vendor_err, length, imm, src_qp, slid */
	{ "receive", receive },
	/* These two answer [[wr_id, status], ...]. */
	{ "poll_cq", poll_cq },
	{ "start_poll", start_poll }, /* comp_mask, which a provider may refuse */
	{ "modify_qp", modify_qp },   /* state */
	/* error: the kernel refuses to create another CQ or QP */
	{ "refuse_cq", refuse_cq },
	{ "refuse_qp", refuse_qp },
};

static void obey(void)
{
	size_t length = strcspn(line, " \n");

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strlen(commands[i].name) == length &&
		    !strncmp(line, commands[i].name, length)) {
			commands[i].run();
			return;
		}
	}
	errx(1, "unknown command: %s", line);
}

static struct endpoint_options read_options(char **words)
{
	struct endpoint_options options = { .depth = DEPTH };

	for (; *words; words++) {
		if (!strcmp(*words, "datagram"))
			options.datagram = true;
		else if (!strcmp(*words, "direct"))
			options.direct = true;
		else if (!strcmp(*words, "plain"))
			options.plain = true;
		else if (!strcmp(*words, "bare_cq"))
			options.bare_cq = true;
		else if (!strcmp(*words, "srq"))
			options.srq = true;
		else
			errx(1, "unknown option: %s", *words);
	}
	return options;
}

static void describe_endpoint(void)
{
	struct efadv_ah_attr efa = {};

	if (ep.ah)
		efadv_query_ah(ep.ah, &efa, sizeof(efa));
	printf("{\"qp_num\": %u, \"addr\": %" PRIuPTR ", \"lkey\": %u, "
	       "\"ah_num\": %u, \"srq_num\": %u}\n",
	       ep.qp->qp_num, (uintptr_t)ep.mr->addr, ep.mr->lkey, efa.ahn,
	       ep.srq ? ep.srq->handle : 0);
}

int main(int argc, char **argv)
{
	struct endpoint_options options;

	if (argc < 2)
		errx(1, "name a device: efa_0, hns_0 or mlx5_0");
	options = read_options(&argv[2]);
	setlinebuf(stdout);
	endpoint_open(&ep, ibv_open_device(endpoint_find_device(argv[1])), &options);
	describe_endpoint();
	while (fgets(line, sizeof(line), stdin))
		obey();
	endpoint_close(&ep);
	return ibv_close_device(ep.context);
}
