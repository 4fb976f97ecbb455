// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * buffers CASE: mistakes that deliver wrong bytes with no error, and their healthy neighbours.
 * It prints its pid and whether the bytes were right.
 */
#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cases.h"
#include "common/rc.h"

#define AREA (256 << 10)
#define SIZE 256
#define PAGE 4096
#define FOR_EVER 7
/* Enough requests for a region to be read directly. */
#define MANY 100
#define APART __attribute__((noinline))

static struct ibv_pd *pd;
static struct ibv_cq *send_cq, *recv_cq;
static struct ibv_qp *sender, *receiver;
static struct ibv_mr *from, *to;
static char *source, *target;
static uint64_t next_id = 1;

static char *map_at(void *address, int flags, int fd)
{
	char *memory = mmap(address, AREA, PROT_READ | PROT_WRITE,
			    flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	must(memory != MAP_FAILED);
	return memory;
}

static APART struct ibv_mr *enrol(void *memory, size_t size)
{
	return must(ibv_reg_mr(pd, memory, size, ALL_ACCESS));
}

static void use_as_source(void *memory, size_t size)
{
	from = enrol(source = memory, size);
}

static void open_all(struct ibv_srq **srq)
{
	struct ibv_context *context = open_first_device();
	struct ibv_qp_init_attr init = { .cap = default_caps(), .qp_type = IBV_QPT_RC };

	pd = must(ibv_alloc_pd(context));
	send_cq = must(ibv_create_cq(context, 64, NULL, NULL, 0));
	recv_cq = must(ibv_create_cq(context, 64, NULL, NULL, 0));
	if (srq)
		init.srq = *srq = must(ibv_create_srq(
			pd, &(struct ibv_srq_init_attr){ .attr = { .max_wr = 8, .max_sge = 1 } }));
	init.send_cq = init.recv_cq = recv_cq;
	receiver = must(ibv_create_qp(pd, &init));
	sender = create_rc(pd, send_cq);
	use_as_source(map_at(NULL, MAP_PRIVATE, -1), AREA);
	to = enrol(target = map_at(NULL, MAP_PRIVATE, -1), AREA);
}

static void open_pair(struct ibv_srq **srq)
{
	open_all(srq);
	connect_rc_retrying(sender, receiver->qp_num, FOR_EVER);
	connect_rc(receiver, sender->qp_num);
}

static APART void post(enum ibv_wr_opcode opcode, size_t offset, size_t remote, int flags)
{
	/* In two unequal entries, which the receiver does not have. */
	struct ibv_sge sges[] = { { (uintptr_t)source + offset, 13, from->lkey },
				  { (uintptr_t)source + offset + 13, SIZE - 13, from->lkey } };
	struct ibv_send_wr *bad, wr = { .wr_id = next_id++,
					.sg_list = sges,
					.num_sge = 2,
					.opcode = opcode,
					.send_flags = flags,
					.wr.rdma = { (uintptr_t)target + remote, to->rkey } };

	if (opcode == IBV_WR_RDMA_READ || flags & IBV_SEND_INLINE) {
		sges[0].length = flags & IBV_SEND_INLINE ? 32 : SIZE;
		wr.num_sge = 1;
	}
	errno = E2BIG;
	must(!ibv_post_send(sender, &wr, &bad) && errno == E2BIG);
}

static APART void expect(struct ibv_srq *srq, size_t offset)
{
	struct ibv_sge sge = { (uintptr_t)target + offset, SIZE, to->lkey };
	struct ibv_recv_wr *bad, wr = { .wr_id = next_id++, .sg_list = &sge, .num_sge = 1 };

	must(!(srq ? ibv_post_srq_recv(srq, &wr, &bad) : ibv_post_recv(receiver, &wr, &bad)));
}

static void finish(struct ibv_cq *cq, int count)
{
	while (count--)
		must(next_completion(cq).status == IBV_WC_SUCCESS);
}

static void poll_in_vain(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	for (int i = 0; i < 20; i++, usleep(5000))
		must(!ibv_poll_cq(cq, 1, &wc));
}

static APART bool write_byte(char value, size_t offset)
{
	source[offset] = value;
	post(IBV_WR_RDMA_WRITE, offset, 0, IBV_SEND_SIGNALED);
	finish(send_cq, 1);
	return target[0] == value;
}

static void warm_up(void)
{
	for (int i = 0; i < MANY; i++)
		must(write_byte(1, 0));
}

/* The sender never finds its CQ empty, so only the receiver can tell. */
static APART int send_changed(void)
{
	open_pair(NULL);
	for (int i = 0; i < 2; i++) {
		expect(NULL, 0);
		post(IBV_WR_SEND, 0, 0, IBV_SEND_SIGNALED);
		finish(recv_cq, 1);
		finish(send_cq, 1);
	}
	post(IBV_WR_SEND, 0, 0, IBV_SEND_SIGNALED); /* send_changed */
	source[SIZE - 1] = 1;
	expect(NULL, 0);
	finish(recv_cq, 1);
	finish(send_cq, 1);
	return !target[SIZE - 1];
}

/* The write waits behind a send that has no receive. */
static APART int write_changed(void)
{
	open_pair(NULL);
	warm_up();
	post(IBV_WR_SEND, PAGE, 0, IBV_SEND_SIGNALED);
	post(IBV_WR_RDMA_WRITE, 0, 0, 0); /* write_changed */
	post(IBV_WR_RDMA_WRITE, PAGE, PAGE, IBV_SEND_SIGNALED);
	source[0] = 2;
	poll_in_vain(send_cq);
	expect(NULL, PAGE);
	finish(send_cq, 2);
	return target[0] == 1;
}

static APART int two_receives(bool shared, size_t apart, char second)
{
	struct ibv_srq *srq = NULL;

	open_pair(shared ? &srq : NULL);
	expect(srq, 0); /* receives */
	expect(srq, apart);
	memset(source, 1, SIZE);
	memset(source + SIZE, second, SIZE);
	post(IBV_WR_SEND, 0, 0, IBV_SEND_SIGNALED);
	post(IBV_WR_SEND, SIZE, 0, IBV_SEND_SIGNALED);
	finish(send_cq, 2);
	finish(recv_cq, 2);
	return target[SIZE - 1] == 1;
}

static int receives_shared(void)
{
	return two_receives(false, 0, 2);
}

static int receives_overlap(void)
{
	return two_receives(true, SIZE - 1, 2);
}

static int ok_receives_adjacent(void)
{
	return two_receives(false, SIZE, 2);
}

/* As benchmarks do. */
static int ok_receives_alike(void)
{
	return two_receives(false, 0, 1);
}

static APART int two_reads(size_t second)
{
	open_pair(NULL);
	target[0] = 1;
	post(IBV_WR_RDMA_READ, 0, 0, IBV_SEND_SIGNALED); /* reads_shared */
	post(IBV_WR_RDMA_READ, 0, second, IBV_SEND_SIGNALED);
	usleep(200000);
	finish(send_cq, 2);
	return source[0] == 1;
}

static int reads_shared(void)
{
	return two_reads(PAGE);
}

static int ok_reads_alike(void)
{
	return two_reads(0);
}

static int ok_inline(void)
{
	open_pair(NULL);
	post(IBV_WR_SEND, 0, 0, IBV_SEND_SIGNALED | IBV_SEND_INLINE);
	source[0] = 1;
	poll_in_vain(send_cq);
	expect(NULL, 0);
	finish(recv_cq, 1);
	finish(send_cq, 1);
	return !target[0];
}

static int ok_later_completion(void)
{
	open_pair(NULL);
	for (int i = 0; i < MANY; i++) {
		source[0] = source[SIZE] = (char)i;
		post(IBV_WR_RDMA_WRITE, 0, 0, 0);
		post(IBV_WR_RDMA_WRITE, SIZE, SIZE, IBV_SEND_SIGNALED);
		finish(send_cq, 1);
	}
	return target[0] == MANY - 1;
}

/* The unsignalled send is pending for long, and the CQ is empty meanwhile. */
static int ok_answered(void)
{
	open_pair(NULL);
	expect(NULL, 0);
	post(IBV_WR_SEND, 0, 0, 0);
	finish(recv_cq, 1);
	source[1] = 1;
	poll_in_vain(send_cq);
	return !target[1] && write_byte(2, PAGE);
}

static int unseen_answer(void)
{
	open_pair(NULL);
	source[0] = 1;
	post(IBV_WR_RDMA_WRITE, 0, 0, IBV_SEND_SIGNALED);
	while (!*(volatile char *)target)
		sched_yield();
	source[0] = 2;
	usleep(100000);
	finish(send_cq, 1);
	return target[0] == 1;
}

static APART void replace(char *memory)
{
	must(!munmap(memory, AREA));
	map_at(memory, MAP_PRIVATE | MAP_FIXED, -1);
}

static APART int unmapped(void)
{
	open_pair(NULL);
	warm_up();
	replace(source);
	return write_byte(2, 0);
}

static APART int mapped_over(void)
{
	open_pair(NULL);
	map_at(source, MAP_PRIVATE | MAP_FIXED, -1);
	return write_byte(2, 0);
}

static APART int discard(size_t used)
{
	open_pair(NULL);
	must(!madvise(source + PAGE, PAGE, MADV_DONTNEED));
	return write_byte(2, used);
}

static int discarded(void)
{
	return discard(PAGE);
}

static int ok_other_page(void)
{
	return discard(PAGE - SIZE) && write_byte(3, 2 * (size_t)PAGE);
}

static APART int moved(void)
{
	char *elsewhere;

	open_pair(NULL);
	elsewhere = map_at(NULL, MAP_PRIVATE, -1);
	must(mremap(source, AREA, AREA, MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere) == elsewhere);
	map_at(source, MAP_PRIVATE | MAP_FIXED, -1);
	return write_byte(2, 0);
}

static APART int reallocate(size_t threshold)
{
	static char *volatile first, *volatile hole, *volatile wall;

	mallopt(M_MMAP_THRESHOLD, (int)threshold);
	open_pair(NULL);
	/* What verbs allocates goes there, and so does not keep the heap from shrinking. */
	hole = must(malloc(AREA / 4));
	wall = must(malloc(AREA / 4));
	first = must(malloc(4 * (size_t)AREA));
	free(hole);
	use_as_source(first, 4 * (size_t)AREA);
	warm_up();
	free(first);
	first = malloc(4 * (size_t)AREA);
	must(wall && first == source);
	return write_byte(2, 3 * (size_t)AREA);
}

static int freed(void)
{
	return reallocate(AREA);
}

static int heap_trimmed(void)
{
	return reallocate(16 * (size_t)AREA);
}

static int ok_freed_and_kept(void)
{
	mallopt(M_TRIM_THRESHOLD, 1 << 30);
	return heap_trimmed();
}

static APART int detached(void)
{
	int id = shmget(IPC_PRIVATE, AREA, 0600);

	open_pair(NULL);
	use_as_source(shmat(id, NULL, 0), AREA);
	must(!shmctl(id, IPC_RMID, NULL) && !shmdt(source));
	map_at(source, MAP_PRIVATE | MAP_FIXED, -1);
	return write_byte(2, 0);
}

static APART int receive_discarded(void)
{
	open_pair(NULL);
	expect(NULL, 0);
	must(!madvise(target, AREA, MADV_DONTNEED));
	poll_in_vain(recv_cq);
	source[0] = 1;
	post(IBV_WR_SEND, 0, 0, IBV_SEND_SIGNALED);
	finish(recv_cq, 1);
	return target[0];
}

static int ok_registered_again(void)
{
	open_pair(NULL);
	replace(source);
	must(!ibv_dereg_mr(from));
	use_as_source(source, AREA);
	return write_byte(2, 0);
}

static int ok_shared_again(void)
{
	int fd = memfd_create("buffers", 0);

	open_pair(NULL);
	must(!ftruncate(fd, AREA));
	use_as_source(map_at(NULL, MAP_SHARED, fd), AREA);
	to = enrol(target = map_at(NULL, MAP_SHARED, -1), AREA);
	must(!madvise(target, AREA, MADV_DONTNEED) && !munmap(source, AREA));
	map_at(source, MAP_SHARED | MAP_FIXED, fd);
	return write_byte(2, 0);
}

/* The rest post memory that the program cannot read, and that the device can. */
static int write_blindly(void)
{
	target[0] = 0;
	post(IBV_WR_RDMA_WRITE, 0, 0, IBV_SEND_SIGNALED);
	finish(send_cq, 1);
	return target[0] == 1;
}

static int ok_protected(void)
{
	open_pair(NULL);
	warm_up();
	must(!mprotect(source, AREA, PROT_NONE));
	return write_blindly();
}

static APART int by_syscall(void)
{
	open_pair(NULL);
	warm_up();
	must(!syscall(SYS_munmap, source, AREA));
	return !write_blindly();
}

static int by_instruction(void)
{
	long result = SYS_munmap;

	open_pair(NULL);
	warm_up();
#ifdef __x86_64__
	asm volatile("syscall"
		     : "+a"(result)
		     : "D"(source), "S"((long)AREA)
		     : "rcx", "r11", "memory");
#endif
	usleep(50000);
	return result || !write_blindly();
}

/* A child is the target of a write, and replaces its memory before that or after it. */
static APART int with_peer(bool too_early)
{
	struct {
		uint32_t qp_num, rkey;
		char *target;
	} card;
	int down[2], up[2], status;
	pid_t child;

	must(!pipe(down) && !pipe(up));
	child = fork();
	open_all(NULL);
	card = (typeof(card)){ sender->qp_num, to->rkey, target };
	must(write(child ? down[1] : up[1], &card, sizeof(card)) > 0);
	must(read(child ? up[0] : down[0], &card, sizeof(card)) > 0);
	connect_rc(sender, card.qp_num);
	if (!child) {
		bool is_right;

		if (too_early)
			replace(target);
		must(write(up[1], "", 1) > 0);
		while (!too_early && !*(volatile char *)target)
			sched_yield();
		is_right = !too_early;
		if (!too_early)
			replace(target);
		must(read(down[0], &card, 1) > 0);
		exit(is_right || target[0]);
	}
	target = card.target;
	to = &(struct ibv_mr){ .rkey = card.rkey };
	must(read(up[0], &card, 1) > 0);
	source[0] = 1;
	post(IBV_WR_RDMA_WRITE, 0, 0, IBV_SEND_SIGNALED); /* peer_unmapped */
	to = NULL;
	finish(send_cq, 1);
	must(write(down[1], "", 1) > 0 && wait(&status) == child);
	return WEXITSTATUS(status);
}

static int peer_unmapped(void)
{
	return with_peer(true);
}

static int ok_peer_unmaps_after(void)
{
	return with_peer(false);
}

int main(int argc, char **argv)
{
	/* clang-format off */
	static const struct named_case cases[] = {
		CASE(send_changed), CASE(write_changed), CASE(receives_shared), CASE(receives_overlap),
		CASE(reads_shared), CASE(unseen_answer), CASE(unmapped), CASE(mapped_over),
		CASE(discarded), CASE(moved), CASE(freed), CASE(heap_trimmed), CASE(detached),
		CASE(receive_discarded), CASE(by_syscall), CASE(by_instruction), CASE(peer_unmapped),
		CASE(ok_receives_adjacent), CASE(ok_receives_alike), CASE(ok_reads_alike),
		CASE(ok_inline), CASE(ok_later_completion), CASE(ok_answered), CASE(ok_other_page),
		CASE(ok_freed_and_kept), CASE(ok_registered_again), CASE(ok_shared_again),
		CASE(ok_protected), CASE(ok_peer_unmaps_after), {}
	};
	/* clang-format on */
	bool is_right = find_case(cases, must(argv[1]))->run();

	printf("%s %d %s\n", argv[1], getpid(), is_right ? "right" : "wrong");
	return 0;
}
