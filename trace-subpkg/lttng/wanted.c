// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * lttng-wanted: loads the LTTng module in a host's place, and says by its exit status whether a
 * started session wants any of our events. LTTng tells that only to a process that has loaded it.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internals.h"
#include "module.h"

/* The host's signals wait for us, even where LTTNG_UST_REGISTER_TIMEOUT sets no limit. */
#define PATIENCE_SECONDS 60

static void part_from_host(void)
{
	sigset_t none;

	/* A crash must leave no core file in the host's folder. */
	prctl(PR_SET_DUMPABLE, 0);
	syscall(SYS_close_range, STDIN_FILENO, ~0U, 0);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		(void)!open("/dev/null", O_RDWR);
	signal(SIGALRM, SIG_DFL);
	alarm(PATIENCE_SECONDS);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static const struct backend *load_module(const char *own_path)
{
	const struct lttng_release *release;
	char *path = NULL;
	void *library;
	const char *why;

	dlopen(LTTNG_COMMON_SONAME, RTLD_NOW);
	release = internals_find_release(&why);
	if (!release || internals_make_wait_files(release) ||
	    asprintf(&path, "%.*s%s", (int)(basename(own_path) - own_path), own_path,
		     basename(MODULE_PATH)) < 0)
		return NULL;
	library = dlopen(path, RTLD_NOW);
	free(path);
	return library ? dlsym(library, MODULE_SYMBOL) : NULL;
}

/* It ends by _exit(), since the host need not wait for LTTng's destructors. */
int main(int argc, char **argv)
{
	const struct backend *module;

	part_from_host();
	module = argc == 1 ? load_module(argv[0]) : NULL;
	if (!module || strcmp(module->version, MODULE_VERSION) != 0)
		_exit(EXIT_FAILURE);
	for (const struct backend_event *const *event = module->events; *event; event++)
		if (__atomic_load_n((*event)->recording, __ATOMIC_RELAXED))
			_exit(WANTED_STATUS);
	_exit(EXIT_SUCCESS);
}
