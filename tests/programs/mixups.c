// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mixups NAME: takes one address, QP or CQ for another, and prints what comes of it. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/cases.h"
#include "common/rc.h"

#define VGA_MEMORY 0xa0000

static struct loop loop;

/* The mapping is of the same kind as that of a GPU's memory through its PCI window. */
static int device_memory(void)
{
	int fd = open("/dev/mem", O_RDWR | O_CLOEXEC);
	void *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, VGA_MEMORY);

	must(memory != MAP_FAILED);
	return ibv_reg_mr(loop.pd, memory, 4096, IBV_ACCESS_LOCAL_WRITE) ? 0 : errno;
}

static struct ibv_mr *register_at(uint64_t base)
{
	uint64_t iova = base + (uintptr_t)loop.buffer % getpagesize();

	return ibv_reg_mr_iova(loop.pd, loop.buffer, sizeof(loop.buffer), iova, ALL_ACCESS);
}

static int shifted_iova(void)
{
	return register_at(8) ? 0 : errno;
}

/* The region is addressed from page 0, and the writer uses the buffer's own address. */
static int address_for_offset(void)
{
	loop.mr->rkey = must(register_at(0))->rkey;
	loop_post_write(&loop, 1);
	return next_completion(loop.cq).status ? EIO : 0;
}

/* Both ends connect at once, and each destroys the QP with which it answered the other. */
static int crossed_qps(void)
{
	struct ibv_qp *asking[2], *answering[2];

	for (int end = 0; end < 2; end++) {
		asking[end] = create_rc(loop.pd, loop.cq);
		answering[end] = create_rc(loop.pd, loop.cq);
	}
	for (int end = 0; end < 2; end++) {
		connect_rc(asking[end], answering[!end]->qp_num);
		connect_rc(answering[!end], asking[end]->qp_num);
	}
	must(!ibv_destroy_qp(answering[0]) && !ibv_destroy_qp(answering[1]));
	loop.sender = asking[0];
	loop_post_write(&loop, 1);
	sleep(2);
	return ETIMEDOUT;
}

static void *destroy(void *cq)
{
	ibv_destroy_cq(cq);
	return NULL;
}

/* Two CQs share a channel, and both their events are acknowledged on the second. */
static int ack_on_last_cq(void)
{
	struct ibv_comp_channel *channel = must(ibv_create_comp_channel(loop.context));
	struct ibv_cq *cqs[2];
	pthread_t thread;
	void *context;

	for (int i = 0; i < 2; i++) {
		cqs[i] = must(ibv_create_cq(loop.context, 1, NULL, channel, 0));
		loop.sender = create_rc(loop.pd, cqs[i]);
		connect_rc(loop.sender, loop.sender->qp_num);
		must(!ibv_req_notify_cq(cqs[i], 0));
		loop_post_write(&loop, i);
		must(!ibv_get_cq_event(channel, &cqs[i], &context));
		next_completion(cqs[i]);
		must(!ibv_destroy_qp(loop.sender));
	}
	ibv_ack_cq_events(cqs[1], 2);
	must(!pthread_create(&thread, NULL, destroy, cqs[0]));
	sleep(1);
	return pthread_tryjoin_np(thread, NULL);
}

/* clang-format off */
static const struct named_case cases[] = {
	CASE(device_memory), CASE(address_for_offset), CASE(shifted_iova), CASE(crossed_qps),
	CASE(ack_on_last_cq), {},
};
/* clang-format on */

int main(int argc, char **argv)
{
	const struct named_case *chosen = find_case(cases, argv[1]);
	int error;

	loop_open(&loop);
	error = chosen->run();
	puts(strerror(error));
	return !!error;
}
