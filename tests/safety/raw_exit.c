// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Posts until it is killed. On SIGUSR1 a second thread posts too, and ends by the bare system
 * call, so that none of its destructors run. Its storage then becomes unreadable.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/fake/endpoint.h"
#include "tests/fake/fake.h"
#include "tests/programs/common/rc.h"

#define STACK_SIZE (1 << 20)

static struct endpoint ep;

static void round_trip(void)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED };
	struct ibv_send_wr *bad;
	struct ibv_wc done;

	must(!ibv_post_send(ep.qp, &wr, &bad));
	must(fake_execute(ep.qp, IBV_WC_SUCCESS, 0) == 1);
	must(ibv_poll_cq(ep.cq, 1, &done) == 1);
}

static void *post_and_vanish(void *unused)
{
	round_trip();
	syscall(SYS_exit, 0);
	return NULL;
}

static void run_thread(void)
{
	void *stack =
		mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_attr_t attr;
	pthread_t thread;

	must(!pthread_attr_init(&attr) && !pthread_attr_setstack(&attr, stack, STACK_SIZE));
	must(!pthread_create(&thread, &attr, post_and_vanish, NULL) && !pthread_join(thread, NULL));
	/* Not munmap(), after which the address could come to hold something else. */
	must(!mprotect(stack, STACK_SIZE, PROT_NONE));
}

int main(void)
{
	sigset_t set;

	setlinebuf(stdout);
	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	endpoint_open(&ep, ibv_open_device(endpoint_find_device("mlx5_0")),
		      &(struct endpoint_options){ .depth = 16, .plain = true });
	puts("working");
	for (;;) {
		round_trip();
		if (sigtimedwait(&set, NULL, &(struct timespec){ .tv_nsec = 1000000 }) == SIGUSR1) {
			run_thread();
			puts("thread ended");
		}
	}
}
