// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Scenarios that change or end the process itself. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "awkward.h"

#define NOBODY 65534
#define SOCKETS 64
#define MAX_SOCKETS 1000
#define HELD_THREADS 48

static pthread_t main_thread;

static ino_t inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) ? 0 : status.st_ino;
}

/* Sockets take any byte that is sent astray, and show any stray close or shutdown. */
static void close_all(void)
{
	int count = argument ?: SOCKETS, disturbed = 0;
	int sockets[MAX_SOCKETS];
	ino_t inodes[MAX_SOCKETS];

	must(count < MAX_SOCKETS);
	open_main();
	closefrom(3);
	for (int i = 0; i < count; i++) {
		if (i % 2 == 0)
			must(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, &sockets[i]));
		inodes[i] = inode_of(sockets[i]);
	}
	mark();
	/* Enough to fill a sub-buffer, upon which LTTng wakes its consumer. */
	for (int i = 0; i < 2000; i++)
		exchange(&main_endpoint, 1);
	meanwhile();
	open_main();
	exchange(&main_endpoint, 1);
	for (int i = 0; i < count; i++)
		disturbed += inode_of(sockets[i]) != inodes[i] ||
			     poll(&(struct pollfd){ .fd = sockets[i], .events = POLLIN }, 1, 0);
	printf("%d sockets were disturbed\n", disturbed);
}

static void descriptor_numbers(void)
{
	close(STDIN_FILENO);
	open_main();
	mark();
	printf("the device has %d, and the next is %d\n", main_endpoint.context->cmd_fd,
	       open("/dev/null", O_RDONLY | O_CLOEXEC));
	must(!execlp("ls", "ls", "/proc/self/fd", NULL));
}

static void change_root(void)
{
	open_main();
	must(!chroot(must(getenv("HOME"))) && !chdir("/"));
	mark();
}

static void become_nobody(void)
{
	must(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
}

static void drop_after(void)
{
	open_main();
	become_nobody();
	meanwhile();
	mark();
}

static void drop_before(void)
{
	become_nobody();
	open_main();
	mark();
}

/* Capabilities belong to a thread, but glibc repeats setgid() in every thread. */
static void keep_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = { { 1 << CAP_SETGID, 1 << CAP_SETGID, 0 } };

	open_main();
	must(!prctl(PR_SET_KEEPCAPS, 1) && !setuid(NOBODY));
	must(!syscall(SYS_capset, &header, sets) && !setgid(NOBODY));
	mark();
}

static void unshare_after(void)
{
	open_main();
	printf("unshare: %d\n", unshare(CLONE_NEWUSER) ? errno : 0);
	mark();
}

static void unshare_before(void)
{
	printf("unshare: %d\n", unshare(CLONE_NEWUSER) ? errno : 0);
	open_main();
	mark();
}

static void wait_for_signal(void)
{
	sigset_t all;
	int number;

	open_main();
	sigfillset(&all);
	must(!sigprocmask(SIG_BLOCK, &all, NULL) && !kill(getpid(), SIGTERM));
	mark();
	must(!sigwait(&all, &number));
	printf("signal %d\n", number);
}

static void say_goodbye(void)
{
	puts("goodbye");
}

static void main_leaves(void)
{
	open_main();
	mark();
	must(!atexit(say_goodbye));
	pthread_exit(NULL);
}

static void *outlive_main(void *unused)
{
	must(!pthread_join(main_thread, NULL));
	open_main();
	meanwhile();
	mark();
	puts("the last thread is done");
	return NULL;
}

static void main_leaves_first(void)
{
	/* As LTTng's own threads are named. */
	must(!prctl(PR_SET_NAME, "awkward-ust"));
	must(!atexit(say_goodbye));
	main_thread = pthread_self();
	start_thread(outlive_main, NULL);
	pthread_exit(NULL);
}

static void exit_while_posting(void)
{
	open_main();
	mark();
	start_posters();
}

static __thread volatile sig_atomic_t was_held;
static sem_t held;

static void hold(int signal)
{
	was_held = true;
	sem_post(&held);
	poll(NULL, 0, argument);
}

static void *post_until_held(void *unused)
{
	struct endpoint ep;
	sigset_t none;

	endpoint_open(&ep, main_endpoint.context, &(struct endpoint_options){ .depth = 16 });
	exchange(&ep, 1);
	sigemptyset(&none);
	pthread_sigmask(SIG_SETMASK, &none, NULL);
	ualarm(100, 0);
	while (!was_held)
		exchange(&ep, 1);
	sigaddset(&none, SIGALRM);
	pthread_sigmask(SIG_SETMASK, &none, NULL);
	pause();
	return NULL;
}

/* A signal holds each thread for NUMBER ms. Of so many, some are in the middle of an event. */
static void exit_mid_event(void)
{
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	signal(SIGALRM, hold);
	sem_init(&held, 0, 0);
	open_main();
	for (int i = 0; i < HELD_THREADS; i++) {
		start_thread(post_until_held, NULL);
		must(!sem_wait(&held));
	}
	mark();
}

const struct scenario process_scenarios[] = {
	{ "closefrom", close_all },
	{ "descriptor-numbers", descriptor_numbers },
	{ "chroot", change_root },
	{ "drop-after", drop_after },
	{ "drop-before", drop_before },
	{ "keep-capabilities", keep_capabilities },
	{ "unshare-after", unshare_after },
	{ "unshare-before", unshare_before },
	{ "sigwait", wait_for_signal },
	{ "main-leaves", main_leaves },
	{ "main-leaves-first", main_leaves_first },
	{ "exit-while-posting", exit_while_posting },
	{ "exit-mid-event", exit_mid_event },
	{},
};
