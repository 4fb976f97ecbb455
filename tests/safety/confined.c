// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * confined WHEN RULE [MIB]	posts until SIGTERM, under a seccomp filter
 * confined exec RULE COMMAND	runs a command under one, as a container's runtime does
 *
 * WHEN is none, before or after opening the device, thread (the poster alone), or signal (once
 * SIGUSR1 comes). With MIB, the poster maps and unmaps that much between posts. The main thread
 * sleeps in epoll_wait(), and fails if that is interrupted.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <trace-subpkg/abi/attachment_calls.h>

#include "tests/fake/endpoint.h"
#include "tests/fake/fake.h"
#include "tests/programs/common/rc.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define KILL SECCOMP_RET_KILL_PROCESS
#define ALLOW SECCOMP_RET_ALLOW
#define CHAIN 2

static struct sock_filter program[256];
static unsigned short length;
static const char *when, *rule;
static size_t appetite;
static struct endpoint ep;
static bool ending, registers;

static void add(uint16_t code, uint32_t k, uint8_t if_true, uint8_t if_false)
{
	program[length++] = (struct sock_filter){ code, if_true, if_false, k };
}

static void on_call(long number, uint32_t action)
{
	add(BPF_JMP | BPF_JEQ, number, 0, 1);
	add(BPF_RET, action, 0, 0);
}

/* Kills for the call if the argument has any of these bits. */
static void on_bits(long number, int argument, uint32_t bits)
{
	add(BPF_JMP | BPF_JEQ, number, 0, 3);
	add(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, args[argument]), 0, 0);
	add(BPF_JMP | BPF_JSET, bits, 0, 1);
	add(BPF_RET, KILL, 0, 0);
}

/* Returns the action for every other call. */
static uint32_t add_rule(void)
{
	static const long own[] = { SYS_clock_nanosleep, SYS_epoll_pwait, SYS_read,	 SYS_write,
				    SYS_futex,		 SYS_exit,	  SYS_exit_group };

	if (!strcmp(rule, "listed")) {
		for (size_t i = 0; i < COUNT(attachment_calls); i++)
			on_call(attachment_calls[i].number, ALLOW);
		for (size_t i = 0; i < COUNT(own); i++)
			on_call(own[i], ALLOW);
		return KILL;
	}
	if (!strcmp(rule, "kill=socket"))
		on_call(SYS_socket, KILL);
	else if (!strcmp(rule, "trap=munmap"))
		on_call(SYS_munmap, SECCOMP_RET_TRAP);
	else if (!strcmp(rule, "errno=socket"))
		on_call(SYS_socket, SECCOMP_RET_ERRNO | EPERM);
	else if (!strcmp(rule, "kill=acct"))
		on_call(SYS_acct, KILL);
	else if (!strcmp(rule, "kill=openat"))
		on_call(SYS_openat, KILL);
	else if (!strcmp(rule, "kill=membarrier"))
		on_call(SYS_membarrier, KILL);
	else if (!strcmp(rule, "executable-memory"))
		on_bits(SYS_mmap, 2, PROT_EXEC);
	else if (!strcmp(rule, "writable-memory"))
		on_bits(SYS_mmap, 2, PROT_WRITE);
	else if (!strcmp(rule, "spawn"))
		on_bits(SYS_clone, 0, CLONE_VFORK);
	else
		errx(2, "no rule '%s'", rule);
	return ALLOW;
}

static void confine_if(const char *now, unsigned int flags)
{
	if (strcmp(when, now) != 0)
		return;
	add(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr), 0, 0);
	add(BPF_RET, add_rule(), 0, 0);
	must(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	must(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
		      &(struct sock_fprog){ length, program }));
}

static void say(const char *line)
{
	must(write(STDOUT_FILENO, line, strlen(line)) > 0);
}

static void round_trip(void)
{
	struct ibv_sge sge = { (uintptr_t)ep.mr->addr, 64, ep.mr->lkey };
	struct ibv_send_wr last = { .sg_list = &sge,
				    .num_sge = 1,
				    .opcode = IBV_WR_RDMA_WRITE,
				    .send_flags = IBV_SEND_SIGNALED };
	struct ibv_send_wr first = last, *bad;
	struct ibv_wc done[CHAIN];

	first.next = &last;
	must(!ibv_post_send(ep.qp, &first, &bad));
	must(fake_execute(ep.qp, IBV_WC_SUCCESS, 0) == CHAIN);
	must(ibv_poll_cq(ep.cq, CHAIN, done) == CHAIN);
}

static void fail_to_register(void)
{
	fake_refuse_next(EFAULT);
	must(!ibv_reg_mr(ep.pd, ep.mr->addr, 1, 0));
}

static void use_memory(void)
{
	void *memory = mmap(NULL, appetite, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED && !munmap(memory, appetite));
}

static void *post(void *unused)
{
	confine_if("after", SECCOMP_FILTER_FLAG_TSYNC);
	confine_if("thread", 0);
	for (bool is_first = true; !__atomic_load_n(&ending, __ATOMIC_RELAXED); is_first = false) {
		round_trip();
		if (registers)
			fail_to_register();
		if (appetite)
			use_memory();
		if (is_first)
			say("working\n");
		usleep(1000);
	}
	say("ended well\n");
	_exit(0);
}

int main(int argc, char **argv)
{
	struct epoll_event event = { .events = EPOLLIN };
	int sleeper = epoll_create1(EPOLL_CLOEXEC), signals;
	struct signalfd_siginfo got;
	pthread_t poster;
	sigset_t set;

	must(argc > 2);
	when = argv[1];
	rule = argv[2];
	confine_if("exec", 0);
	if (!strcmp(when, "exec"))
		must(!execvp(argv[3], argv + 3));
	registers = !strcmp(rule, "listed") || !strcmp(rule, "kill=openat");
	/* That allocates, and a second arena would take calls of its own. */
	if (registers)
		mallopt(M_ARENA_MAX, 1);
	appetite = argc > 3 ? (size_t)atoi(argv[3]) << 20 : 0;
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signals = signalfd(-1, &set, SFD_CLOEXEC);
	must(!epoll_ctl(sleeper, EPOLL_CTL_ADD, signals, &event));

	confine_if("before", 0);
	endpoint_open(&ep, ibv_open_device(endpoint_find_device("mlx5_0")),
		      &(struct endpoint_options){ .depth = 16, .plain = true });
	must(!pthread_create(&poster, NULL, post, NULL));
	for (;;) {
		must(epoll_pwait(sleeper, &event, 1, -1, NULL) == 1);
		must(read(signals, &got, sizeof(got)) == sizeof(got));
		if (got.ssi_signo == SIGTERM)
			__atomic_store_n(&ending, true, __ATOMIC_RELAXED);
		else
			confine_if("signal", SECCOMP_FILTER_FLAG_TSYNC);
	}
}
