// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * fake-load: posts, polls, and makes and destroys objects in three threads, until its
 * standard input ends. It exits with 1 at the first result that is not as it must be.
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "endpoint.h"
#include "fake.h"

#define THREADS 3
#define CHAIN 4
#define ROUNDS_PER_ENDPOINT 1000
#define SOME_ERRNO 4242

static struct ibv_context *context;
/* The fake kernel takes one command at a time. */
static pthread_mutex_t kernel = PTHREAD_MUTEX_INITIALIZER;
static bool ending;
static uint64_t total;

static void round_trip(const struct endpoint *ep, uint64_t first)
{
	struct ibv_sge sge = { (uintptr_t)ep->mr->addr, 64, ep->mr->lkey };
	struct ibv_send_wr chain[CHAIN], *bad;
	struct ibv_wc done[CHAIN + 1];

	for (int i = 0; i < CHAIN; i++)
		chain[i] = (struct ibv_send_wr){ .wr_id = first + i,
						 .next = i + 1 < CHAIN ? &chain[i + 1] : NULL,
						 .sg_list = &sge,
						 .num_sge = 1,
						 .opcode = IBV_WR_RDMA_WRITE,
						 .send_flags = IBV_SEND_SIGNALED };
	errno = SOME_ERRNO;
	if (ibv_post_send(ep->qp, chain, &bad) ||
	    fake_execute(ep->qp, IBV_WC_SUCCESS, 0) != CHAIN ||
	    ibv_poll_cq(ep->cq, CHAIN + 1, done) != CHAIN || errno != SOME_ERRNO)
		errx(1, "a call gave another result, or changed errno to %d", errno);
	for (int i = 0; i < CHAIN; i++)
		if (done[i].wr_id != first + i || done[i].status ||
		    done[i].qp_num != ep->qp->qp_num)
			errx(1, "a completion is wrong");
}

static void *work(void *unused)
{
	while (!__atomic_load_n(&ending, __ATOMIC_RELAXED)) {
		struct endpoint ep;

		pthread_mutex_lock(&kernel);
		endpoint_open(&ep, context, &(struct endpoint_options){ .depth = 16 });
		pthread_mutex_unlock(&kernel);
		for (uint64_t i = 0; i < ROUNDS_PER_ENDPOINT; i++) {
			round_trip(&ep, i * CHAIN);
			if (i % 8 == 0)
				usleep(100);
		}
		pthread_mutex_lock(&kernel);
		endpoint_close(&ep);
		total += (uint64_t)ROUNDS_PER_ENDPOINT * CHAIN;
		pthread_mutex_unlock(&kernel);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	context = endpoint_must(ibv_open_device(endpoint_find_device("mlx5_0")), "ibv_open_device");
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	puts("working");
	fflush(stdout);
	while (getchar() != EOF)
		;
	__atomic_store_n(&ending, true, __ATOMIC_RELAXED);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%llu requests\n", (unsigned long long)total);
	return 0;
}
