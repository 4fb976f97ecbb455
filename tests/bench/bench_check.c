// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* bench-check write|send|receive BYTES [mapped]: the nanoseconds of a post and its poll, on the fake mlx5. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "endpoint.h"
#include "fake.h"

#define BATCH 64
#define LARGE 65536

static struct endpoint ep;
static struct ibv_mr *mr;
static const char *kind;
static size_t size;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Leaves out the time of the fake adapter. */
static double batch(int count)
{
	struct ibv_sge sge = { 0, size, mr->lkey };
	struct ibv_recv_wr *bad_receive, receive = { .sg_list = &sge, .num_sge = 1 };
	struct ibv_send_wr *bad, send = { .sg_list = &sge,
					  .num_sge = 1,
					  .opcode = *kind == 'w' ? IBV_WR_RDMA_WRITE : IBV_WR_SEND,
					  .send_flags = IBV_SEND_SIGNALED };
	struct ibv_wc wc = { .opcode = IBV_WC_RECV, .byte_len = size };
	double begun = now(), spent;

	for (int i = 0; i < count; i++) {
		sge.addr = (uintptr_t)mr->addr + i * size;
		send.wr_id = receive.wr_id = i;
		if (*kind == 'r' ? ibv_post_recv(ep.qp, &receive, &bad_receive) :
				   ibv_post_send(ep.qp, &send, &bad))
			errx(1, "a post failed");
	}
	spent = now() - begun;
	for (int i = 0; i < count && *kind == 'r'; i++)
		fake_receive(ep.qp, &wc);
	fake_execute(ep.qp, IBV_WC_SUCCESS, 0);
	begun = now();
	for (int i = 0; i < count; i++)
		if (ibv_poll_cq(ep.cq, 1, &wc) != 1 || wc.status)
			errx(1, "a poll failed");
	return (spent + now() - begun) / count;
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
	static double times[4001];
	int count, rounds;
	char *memory;

	if (argc < 3)
		errx(2, "usage: bench-check write|send|receive BYTES");
	kind = argv[1];
	size = strtoul(argv[2], NULL, 0);
	count = size < LARGE ? BATCH : 16;
	rounds = size < LARGE ? 4001 : 11;
	endpoint_open(&ep, endpoint_must(ibv_open_device(endpoint_find_device("mlx5_0")), "open"),
		      &(struct endpoint_options){ .depth = 2 * BATCH, .plain = true });
	memory = argc > 3 ? mmap(NULL, count * size, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) :
			    malloc(count * size);
	memset(endpoint_must(memory, "malloc"), 1, count * size);
	mr = endpoint_must(ibv_reg_mr(ep.pd, memory, count * size, IBV_ACCESS_LOCAL_WRITE), "mr");
	for (int i = 0; i < rounds; i++)
		times[i] = batch(count);
	qsort(times, rounds, sizeof(*times), ascending);
	/* The slower batches have met another process, or a page of the ring that was new. */
	printf("%.1f\n", times[rounds / 10]);
	return 0;
}
