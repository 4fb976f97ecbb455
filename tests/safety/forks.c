// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Scenarios with children. */
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "awkward.h"

#define STORM 20
#define HANDLER_FORKS 150

static int opened, signals, forks;

static void child_exits(void)
{
}

static void *use_inherited(void *unused)
{
	exchange(&main_endpoint, 7);
	return NULL;
}

static void child_starts_thread(void)
{
	use_inherited(NULL);
	must(!pthread_join(start_thread(use_inherited, NULL), NULL));
}

static void child_forks(void)
{
	must(!in_child(child_exits));
}

static void child_closes_all(void)
{
	closefrom(3);
	use_inherited(NULL);
}

static void child_unshares(void)
{
	must(!unshare(CLONE_NEWUSER | CLONE_NEWNS));
}

static void child_leaves_thread(void)
{
	pthread_exit(NULL);
}

static void child_loads_library(void)
{
	must(dlopen("libm.so.6", RTLD_NOW));
}

static void storm(void (*const *children)(void))
{
	open_main();
	start_posters();
	for (; *children; children++)
		for (int i = 0; i < (argument ?: STORM); i++)
			must(!in_child(*children));
	stop_posters();
	mark();
}

static void fork_storm(void)
{
	storm((void (*const[])(void)){ child_exits, child_starts_thread, child_forks, NULL });
}

static void odd_children(void)
{
	storm((void (*const[])(void)){ child_closes_all, child_unshares, child_leaves_thread,
				       NULL });
}

static void *open_repeatedly(void *device)
{
	for (int i = 0; i < argument; i++)
		must(!ibv_close_device(must(ibv_open_device(device))));
	__atomic_store_n(&opened, 1, __ATOMIC_RELAXED);
	return NULL;
}

static void fork_during_opens(void (*child)(void))
{
	pthread_t thread = start_thread(open_repeatedly, endpoint_find_device("mlx5_0"));

	while (!__atomic_load_n(&opened, __ATOMIC_RELAXED))
		must(!in_child(child));
	must(!pthread_join(thread, NULL));
}

static void fork_during_first_open(void)
{
	argument = 1;
	fork_during_opens(child_exits);
	open_main();
	mark();
}

static void fork_during_later_opens(void)
{
	argument = 300;
	open_main();
	fork_during_opens(child_loads_library);
	mark();
}

static void open_and_mark(void)
{
	open_main();
	mark();
}

static void child_opens(void)
{
	open_and_mark();
	printf("{\"child\": %d}\n", getpid());
	/* In exit(), a host's own LTTng can hang with no help from us. */
	if (argument)
		_exit(0);
}

static void children_open(void)
{
	must(!in_child(child_opens));
	open_and_mark();
	must(!in_child(child_opens));
}

/* Prints how the daemon ended, which its starter never learns. */
static void reap(void (*starter)(void))
{
	int status;

	must(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	must(!in_child(starter));
	must(wait(&status) > 0);
	printf("the daemon's status is %d\n", status);
}

static void detach_and_open(void)
{
	must(!daemon(0, 1));
	open_and_mark();
}

static void open_and_detach(void)
{
	pid_t starter = getpid();

	open_and_mark();
	must(!daemon(0, 1));
	while (getppid() == starter)
		usleep(1000);
	meanwhile();
	use_inherited(NULL);
}

static void daemon_before(void)
{
	reap(detach_and_open);
}

static void daemon_after(void)
{
	reap(open_and_detach);
}

static void ignore_sigchld(void)
{
	signal(SIGCHLD, SIG_IGN);
	open_and_mark();
}

static void count_signal(int number)
{
	signals++;
}

static void count_fork(void)
{
	forks++;
}

static void watch_children(void)
{
	signal(SIGCHLD, count_signal);
	must(!pthread_atfork(count_fork, NULL, NULL));
	open_and_mark();
	must(wait(NULL) < 0 && errno == ECHILD);
	printf("%d signals, %d forks\n", signals, forks);
}

static volatile sig_atomic_t handler_forks, is_child;

/* With the argument 1, every other child goes back into the verb that the signal interrupted. */
static void fork_in_handler(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): errno is safe. */
	int saved_errno = errno, status;
	pid_t child = fork();

	if (!child) {
		if (!(handler_forks & argument & 1))
			_exit(0);
		is_child = true;
	} else if (child < 0 || waitpid(child, &status, 0) != child || status) {
		abort();
	}
	handler_forks++;
	errno = saved_errno;
}

static void use_control_verbs(void)
{
	struct ibv_ah_attr path = { .dlid = 1, .port_num = 1 };
	struct ibv_pd *pd = must(ibv_alloc_pd(main_endpoint.context));

	must(!ibv_dereg_mr(must(ibv_reg_mr(pd, &path, sizeof(path), 0))));
	must(!ibv_destroy_ah(must(ibv_create_ah(pd, &path))));
	must(!ibv_dealloc_pd(pd));
}

static void fork_from_handlers(void (*work)(void))
{
	open_main();
	signal(SIGALRM, fork_in_handler);
	for (int fork = 0; fork < HANDLER_FORKS; fork++) {
		ualarm(20 + fork % 50, 0);
		while (handler_forks == fork)
			work();
		if (is_child)
			_exit(0);
	}
	mark();
}

static void fork_in_control_verb(void)
{
	fork_from_handlers(use_control_verbs);
}

/* The devices' queues are private memory, so a child can go on with its copy. */
static void post_and_poll(void)
{
	exchange(&main_endpoint, 1);
}

static void fork_in_data_path(void)
{
	fork_from_handlers(post_and_poll);
}

const struct scenario fork_scenarios[] = {
	{ "plain", open_and_mark },
	{ "fork-storm", fork_storm },
	{ "odd-children", odd_children },
	{ "fork-during-first-open", fork_during_first_open },
	{ "fork-during-later-opens", fork_during_later_opens },
	{ "fork-in-control-verb", fork_in_control_verb },
	{ "fork-in-data-path", fork_in_data_path },
	{ "children-open", children_open },
	{ "daemon-before", daemon_before },
	{ "daemon-after", daemon_after },
	{ "ignore-sigchld", ignore_sigchld },
	{ "watch-children", watch_children },
	{},
};
