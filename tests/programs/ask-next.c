// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * ask-next FOLDER FAULT STEP: one rank of a job that swaps its QP numbers in FOLDER. In each step
 * it asks the next rank a question, and answers the previous one. From STEP on, FAULT is:
 *   none
 *   spin      rank 1 posts its receives, and then computes for ever
 *   unpolled  each awaits its answer before it polls for the question
 *   unposted  each awaits its send before it posts a receive for the question
 */
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "common/rc.h"

#define STEPS 8
#define RNR_FOR_EVER 7

struct link {
	struct ibv_cq *cq;
	struct ibv_qp *qp;
};

static char buffer[64];
static struct ibv_sge sge = { .length = sizeof(buffer) };
static const char *folder;

static int number(const char *text)
{
	return (int)strtol(must(text), NULL, 10);
}

static void publish(const char *name, int rank, uint32_t value)
{
	char path[PATH_MAX], text[16];

	snprintf(path, sizeof(path), "%s/%s-%d", folder, name, rank);
	snprintf(text, sizeof(text), "%u", value);
	must(!symlink(text, path));
}

static uint32_t look_up(const char *name, int rank)
{
	char path[PATH_MAX], text[16] = "";

	snprintf(path, sizeof(path), "%s/%s-%d", folder, name, rank);
	while (readlink(path, text, sizeof(text) - 1) < 0)
		usleep(20000);
	return number(text);
}

static void barrier(const char *name, int rank, int size)
{
	publish(name, rank, 0);
	for (int other = 0; other < size; other++)
		look_up(name, other);
}

static struct link open_link(struct ibv_pd *pd, const char *name, int rank)
{
	struct link link = { .cq = must(ibv_create_cq(pd->context, QUEUE_DEPTH, NULL, NULL, 0)) };

	link.qp = create_rc(pd, link.cq);
	publish(name, rank, link.qp->qp_num);
	return link;
}

static void post_send(const struct link *link)
{
	struct ibv_send_wr wr = { .sg_list = &sge,
				  .num_sge = 1,
				  .opcode = IBV_WR_SEND,
				  .send_flags = IBV_SEND_SIGNALED };
	struct ibv_send_wr *bad;

	must(!ibv_post_send(link->qp, &wr, &bad));
}

static void post_recv(const struct link *link)
{
	struct ibv_recv_wr wr = { .wr_id = 1, .sg_list = &sge, .num_sge = 1 }, *bad;

	must(!ibv_post_recv(link->qp, &wr, &bad));
}

static void await(const struct link *link)
{
	must(next_completion(link->cq).status == IBV_WC_SUCCESS);
}

static void step(const struct link *next, const struct link *previous, int rank, const char *fault)
{
	bool unposted = !strcmp(fault, "unposted"), unpolled = !strcmp(fault, "unpolled");

	post_recv(next);
	if (!unposted)
		post_recv(previous);
	while (rank == 1 && !strcmp(fault, "spin"))
		;
	post_send(next);
	await(next);
	if (unposted)
		post_recv(previous);
	if (unpolled)
		await(next);
	await(previous);
	post_send(previous);
	await(previous);
	await(next);
}

int main(int argc, char **argv)
{
	int rank = number(getenv("PMI_RANK")), size = number(getenv("PMI_SIZE"));
	struct ibv_pd *pd = must(ibv_alloc_pd(open_first_device()));
	struct link next, previous;

	must(argc == 4);
	folder = argv[1];
	sge.addr = (uintptr_t)buffer;
	sge.lkey = must(ibv_reg_mr(pd, buffer, sizeof(buffer), IBV_ACCESS_LOCAL_WRITE))->lkey;
	next = open_link(pd, "asks", rank);
	previous = open_link(pd, "answers", rank);
	connect_rc_retrying(next.qp, look_up("answers", (rank + 1) % size), RNR_FOR_EVER);
	connect_rc_retrying(previous.qp, look_up("asks", (rank + size - 1) % size), RNR_FOR_EVER);
	barrier("connected", rank, size);
	for (int i = 0; i < STEPS; i++) {
		const char *fault = i < number(argv[3]) ? "none" : argv[2];

		if (i == number(argv[3])) {
			puts("the fault begins");
			fflush(stdout);
		}
		step(&next, &previous, rank, fault);
	}
	barrier("done", rank, size);
	return 0;
}
