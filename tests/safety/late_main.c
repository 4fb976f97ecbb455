// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A preload that runs main() in a second thread, once the first has ended. The kernel then has
 * no memory under the process's id, and /proc/self/maps is empty.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

typedef int main_function(int argc, char **argv, char **envp);

static main_function *real_main;
static char **arguments;
static int count;

static void *run_main(void *unused)
{
	while (!access("/proc/self/exe", F_OK))
		usleep(1000);
	exit(real_main(count, arguments, environ));
}

static int hand_over(int argc, char **argv, char **envp)
{
	pthread_t thread;

	count = argc;
	arguments = argv;
	if (pthread_create(&thread, NULL, run_main, NULL))
		abort();
	pthread_exit(NULL);
}

int start_main(main_function *function, int argc, char **argv, void *init, void *fini,
	       void *rtld_fini, void *stack_end) __asm__("__libc_start_main");

int start_main(main_function *function, int argc, char **argv, void *init, void *fini,
	       void *rtld_fini, void *stack_end)
{
	typeof(start_main) *next = dlsym(RTLD_NEXT, "__libc_start_main");

	real_main = function;
	return next(hand_over, argc, argv, init, fini, rtld_fini, stack_end);
}
