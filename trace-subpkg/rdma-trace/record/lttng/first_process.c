// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <trace-subpkg/lttng/module.h>

#include "backend.h"
#include "record/helper.h"
#include "system/libraries.h"

#define VERBS_SONAME "libibverbs.so.1"

static pid_t first_process;
/* The process answers on this, and ends when it is closed. */
static int line;

static const struct backend *load_module(const char *libibverbs)
{
	g_autofree char *library = NULL, *folder = NULL, *path = NULL;
	struct base_library base = {};
	const struct backend *module;
	g_auto(Fault) fault = {};
	void *handle;

	if (check_base_library(libibverbs, &base, &fault))
		check_trace_library(&base, &library, &fault);
	base_library_clear(&base);
	if (fault.cause)
		return NULL;
	folder = g_path_get_dirname(library);
	path = g_build_filename(folder, MODULE_PATH, NULL);
	handle = dlopen(path, RTLD_NOW);
	module = handle ? dlsym(handle, MODULE_SYMBOL) : NULL;
	return module && !strcmp(module->version, MODULE_VERSION) ? module : NULL;
}

/* The command may have a search path of its own. */
static const struct backend *load_commands_module(const struct settings *settings)
{
	g_autofree char *program =
		settings->command[0] ? g_find_program_in_path(settings->command[0]) : NULL;
	g_autofree char *libibverbs = program ? library_of(program, VERBS_SONAME) : NULL;

	return libibverbs ? load_module(libibverbs) : NULL;
}

static enum first_result try_session(const struct settings *settings)
{
	const struct backend *module;

	g_setenv("LTTNG_UST_REGISTER_TIMEOUT", "-1", TRUE);
	g_setenv("LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1", TRUE);
	if (session_add_process(getpid()))
		return FIRST_NOT_STARTED;
	module = load_module(VERBS_SONAME) ?: load_commands_module(settings);
	if (!module)
		return FIRST_NOT_STARTED;
	/* The events of a channel with no buffers stay off. */
	for (const struct backend_event *const *event = module->events; *event; event++) {
		const struct event_type *type = event_type_named((*event)->name);

		if (!*(*event)->recording && type && settings_records(settings, type))
			return FIRST_LACKS_BUFFERS;
	}
	return FIRST_HAS_BUFFERS;
}

static void run(const struct settings *settings)
{
	int recorder = dup(STDERR_FILENO);
	char result;

	/* LTTng prints to standard error, and the recorder must not take that for the answer. */
	dup2(STDOUT_FILENO, STDERR_FILENO);
	result = (char)try_session(settings);
	if (write(recorder, &result, 1) == 1)
		(void)!read(recorder, &result, 1);
}

enum first_result first_process_start(const struct settings *settings)
{
	char result;

	/* A preloaded LTTng would not have its threads in the child. */
	if (dlopen("liblttng-ust.so.1", RTLD_LAZY | RTLD_NOLOAD))
		return FIRST_NOT_STARTED;
	first_process = helper_fork("rdma-primer", &line);
	if (!first_process) {
		run(settings);
		_exit(0);
	}
	if (first_process < 0 || TEMP_FAILURE_RETRY(read(line, &result, 1)) != 1)
		return FIRST_NOT_STARTED;
	return result;
}

void first_process_end(void)
{
	if (first_process <= 0)
		return;
	close(line);
	TEMP_FAILURE_RETRY(waitpid(first_process, NULL, 0));
	session_remove_process(first_process);
	first_process = 0;
}
