// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tells whether a started LTTng session wants our events, without loading LTTng. */
#include <stdlib.h>
#include <unistd.h>

#include <libibverbs/trace_beside.h>
#include <trace-subpkg/lttng/module.h>

#include "helper.h"
#include "library.h"

#define MOST_VARIABLES 32

enum answer {
	NOT_ASKED,
	UNWANTED,
	WANTED
};

static enum answer answer;

/* Those that lead to LTTng and its daemon. A preload of the host's has no business in the helper. */
static bool is_passed_on(const char *variable)
{
	static const char *const starts[] = { "LTTNG_", "HOME=", "LD_LIBRARY_PATH=" };

	for (size_t i = 0; i < sizeof(starts) / sizeof(*starts); i++)
		if (!strncmp(variable, starts[i], strlen(starts[i])))
			return true;
	return false;
}

static enum answer ask(void)
{
	char *path = rdma_trace_path_beside(WANTED_PATH), *variables[MOST_VARIABLES + 1] = {};
	int count = 0, status;

	if (!path)
		return NOT_ASKED;
	for (char **variable = environ; variable && *variable && count < MOST_VARIABLES; variable++)
		if (is_passed_on(*variable))
			variables[count++] = *variable;
	status = helper_run(path, variables);
	free(path);
	return status == WANTED_STATUS ? WANTED : UNWANTED;
}

/* Threads that race each ask, because one that waited might hold the dynamic linker's lock. */
bool lttng_session_wants_events(void)
{
	enum answer known = __atomic_load_n(&answer, __ATOMIC_RELAXED);

	if (known == NOT_ASKED && lttng_daemon_has_socket() && helper_is_safe() &&
	    lttng_daemon_is_running()) {
		known = ask();
		__atomic_store_n(&answer, known, __ATOMIC_RELAXED);
	}
	return known == WANTED;
}

void lttng_session_after_fork(void)
{
	if (answer == UNWANTED)
		answer = NOT_ASKED;
}
