// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Loads the LTTng module. As in the shim, no lock is held over dlopen(). */
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include <libibverbs/trace_beside.h>
#include <libibverbs/trace_complain.h>
#include <trace-subpkg/lttng/internals.h>
#include <trace-subpkg/lttng/module.h>

#include "library.h"
#include "objects.h"
#include "signals.h"

/* LTTng takes four sockets and a pipe for each CPU and channel. The rest is for the host. */
#define SPARE_DESCRIPTORS 32

static const char forked[] = "this process was forked after LTTng was loaded. "
			     "Preload liblttng-ust-fork.so.1 to trace it";

static const struct backend *loaded;
static int loading, claimed, failed;

/* The module that took its locks for the fork under way. */
static const struct backend *forking;
static bool untraceable_child;
/* A child that liblttng-ust-fork.so keeps traceable is still new to the recorder. */
static int child_must_join;

static void give_up(bool loud, const char *why)
{
	if (__atomic_exchange_n(&failed, 1, __ATOMIC_RELAXED))
		return;
	if (loud)
		rdma_trace_complain("not tracing with LTTng: %s", why);
	recorder_untraced(why);
}

static int is_a_module(struct dl_phdr_info *object, size_t size, void *unused)
{
	return strstr(object->dlpi_name, MODULE_PATH) != NULL;
}

static bool has_spare_descriptors(void)
{
	long wanted = SPARE_DESCRIPTORS + 2 * sysconf(_SC_NPROCESSORS_CONF);
	int fd = getdtablesize();

	while (wanted > 0 && fd--)
		wanted -= fcntl(fd, F_GETFD) < 0;
	return wanted <= 0;
}

/* release is NULL for one that was not tested. */
static const char *find_obstacle(const char *path, const struct lttng_release *release)
{
	if (!path)
		return "out of memory";
	/* With two modules, LTTng would record every event twice. */
	if (dl_iterate_phdr(is_a_module, NULL) && !dlopen(path, RTLD_NOW | RTLD_NOLOAD))
		return "another copy of " RDMA_TRACE_SONAME " in this process does so already";
	/* If our module is loaded, LTTng is not inherited: another thread has just loaded it. */
	if (lttng_is_inherited() && !dl_iterate_phdr(is_a_module, NULL))
		return forked;
	if (!has_spare_descriptors())
		return "too few descriptors are free. Raise the limit with ulimit -n";
	return release ? internals_make_wait_files(release) : NULL;
}

static const struct backend *open_module(bool loud, const struct lttng_release *release)
{
	char *path = rdma_trace_path_beside(MODULE_PATH);
	const char *obstacle = find_obstacle(path, release);
	const struct backend *module;
	void *library;

	if (obstacle) {
		free(path);
		give_up(loud, obstacle);
		return NULL;
	}
	recorder_join();
	library = dlopen(path, RTLD_NOW);
	free(path);
	module = library ? dlsym(library, MODULE_SYMBOL) : NULL;
	if (!module) {
		give_up(loud, dlerror() ?: "out of memory");
		return NULL;
	}
	if (strcmp(module->version, MODULE_VERSION) != 0) {
		give_up(loud, MODULE_PATH " is from another build");
		return NULL;
	}
	return module;
}

static const struct lttng_release *find_release(void)
{
	const char *why;

	/* It is never unloaded, because in 2.13 each unloading leaks memory. */
	dlopen(LTTNG_COMMON_SONAME, RTLD_NOW);
	return internals_find_release(&why);
}

/* A host that did not ask for LTTng gets only one that we can keep from harming it. */
static const struct backend *open_if_safe(bool asked)
{
	const struct lttng_release *release = find_release();

	return asked || release ? open_module(asked, release) : NULL;
}

const struct backend *lttng_load(bool loud)
{
	const struct backend *module = __atomic_load_n(&loaded, __ATOMIC_ACQUIRE);

	if (untraceable_child) {
		give_up(loud, forked);
		return NULL;
	}
	if (__atomic_exchange_n(&child_must_join, 0, __ATOMIC_RELAXED))
		recorder_join();
	if (module || __atomic_load_n(&failed, __ATOMIC_RELAXED))
		return module;

	__atomic_add_fetch(&loading, 1, __ATOMIC_SEQ_CST);
	module = open_if_safe(loud);
	if (module && !__atomic_exchange_n(&claimed, 1, __ATOMIC_RELAXED)) {
		module->start(objects_dump);
		__atomic_store_n(&tracing_has_threads, true, __ATOMIC_RELAXED);
		__atomic_store_n(&loaded, module, __ATOMIC_RELEASE);
	}
	__atomic_sub_fetch(&loading, 1, __ATOMIC_SEQ_CST);
	/* Clears the error that LTTng leaves when it looks for optional symbols. */
	dlerror();
	return module;
}

void lttng_before_fork(void)
{
	forking = __atomic_load_n(&loaded, __ATOMIC_ACQUIRE);
	if (forking)
		forking->before_fork();
}

void lttng_after_fork_in_parent(void)
{
	if (forking)
		forking->after_fork_in_parent();
}

void lttng_after_fork_in_child(void)
{
	if (forking)
		untraceable_child = !forking->after_fork_in_child();
	else if (loading || loaded)
		/* Another thread was loading it. */
		untraceable_child = true;
	child_must_join = forking && !untraceable_child;
	/* Each child says for itself that it is not traced. */
	failed = 0;
	lttng_session_after_fork();
}
