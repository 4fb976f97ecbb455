// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* fake-unreadable: posts memory that it cannot read, which no device minds. It must not fault. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "endpoint.h"
#include "fake.h"

#define SIZE (1 << 20)
#define RACES 20

static struct endpoint ep;
static bool is_gone;

static struct ibv_mr *region(int protection, int fd, int access)
{
	void *memory = mmap(NULL, SIZE, protection,
			    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);

	return endpoint_must(ibv_reg_mr_iova2(ep.pd, memory, SIZE, (uintptr_t)memory, access),
			     "mr");
}

static void write_from(const struct ibv_mr *mr, uint32_t length, int count)
{
	while (count--) {
		struct ibv_wc wc;

		ibv_wr_start(ep.qp_ex);
		ep.qp_ex->wr_flags = IBV_SEND_SIGNALED;
		ibv_wr_rdma_write(ep.qp_ex, 0, 0);
		ibv_wr_set_sge(ep.qp_ex, mr->lkey, (uintptr_t)mr->addr, length);
		if (ibv_wr_complete(ep.qp_ex) || fake_execute(ep.qp, IBV_WC_SUCCESS, 0) != 1 ||
		    ibv_poll_cq(ep.cq, 1, &wc) != 1)
			errx(1, "a write failed");
	}
}

static void *unmap_soon(void *memory)
{
	usleep(1000);
	/* Not munmap(), after which another mapping could take the place. */
	endpoint_must(mmap(memory, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
		      "mmap");
	__atomic_store_n(&is_gone, true, __ATOMIC_RELEASE);
	return NULL;
}

int main(void)
{
	int fd = memfd_create("unreadable", 0);
	struct ibv_mr *mr;

	endpoint_open(&ep, endpoint_must(ibv_open_device(endpoint_find_device("mlx5_0")), "open"),
		      &(struct endpoint_options){ .depth = 16 });
	/* As a GPU's memory looks to the processor; and memory that the device pages on demand. */
	for (int i = 0; i < 2; i++) {
		mr = i ? region(PROT_READ, -1, IBV_ACCESS_ON_DEMAND) : region(PROT_NONE, -1, 0);
		write_from(mr, 64, 200);
		unmap_soon(mr->addr);
		write_from(mr, 64, 1);
	}

	if (ftruncate(fd, SIZE))
		err(1, "ftruncate");
	mr = region(PROT_READ, fd, 0);
	write_from(mr, 64, 200);
	if (ftruncate(fd, 0))
		err(1, "ftruncate");
	write_from(mr, 64, 1);

#ifdef __x86_64__
	/* As Go unmaps, where no hook sees it. */
	for (int i = 0; i < 2; i++) {
		long call = SYS_munmap;

		mr = region(PROT_READ, -1, 0);
		write_from(mr, 64, 200);
		asm volatile("syscall"
			     : "+a"(call)
			     : "D"(mr->addr), "S"((long)SIZE)
			     : "rcx", "r11", "memory");
		write_from(mr, 64, 1);
		/* So that no later region has these addresses. */
		endpoint_must(mmap(mr->addr, SIZE, PROT_NONE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			      "mmap");
	}
#endif
	/* The allocator's memory is read directly, until it is freed. */
	mr = endpoint_must(ibv_reg_mr(ep.pd, calloc(1, SIZE), SIZE, 0), "mr");
	write_from(mr, 64, 200);
	free(mr->addr);
	write_from(mr, 64, 1);
	ibv_dereg_mr(mr);

	for (int i = 0; i < RACES; i++) {
		pthread_t thread;

		mr = region(PROT_READ, -1, 0);
		write_from(mr, SIZE, 1);
		is_gone = false;
		pthread_create(&thread, NULL, unmap_soon, mr->addr);
		while (!__atomic_load_n(&is_gone, __ATOMIC_ACQUIRE))
			write_from(mr, SIZE, 1);
		write_from(mr, 64, 1);
		pthread_join(thread, NULL);
	}
	return 0;
}
