/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The way into internals/, which keeps LTTng from harming its host by relying on
 * the internals of LTTng and glibc. It acts only on the versions that were tested.
 * With -DTRACE_LTTNG_INTERNALS=OFF, no_internals.c takes its place.
 */
#ifndef RDMA_TRACE_INTERNALS_H
#define RDMA_TRACE_INTERNALS_H

#include <stdbool.h>

/* A part of LTTng-UST that starts no thread, and lies beside the rest. */
#define LTTNG_COMMON_SONAME "liblttng-ust-common.so.1"

struct lttng_release {
	const char *name;
	/* The number in the names of the daemon's socket and of the wait files. */
	int protocol;
	/* With LTTNG_UST_APP_PATH set, it looks for a daemon there and nowhere else. */
	bool has_app_path;
};

/* Ends with one that has no name. */
extern const struct lttng_release tested_releases[];

/*
 * The release of LTTng-UST that this process has or would get. NULL, and why, if
 * that or glibc was not tested. LTTNG_COMMON_SONAME must be loaded.
 */
const struct lttng_release *internals_find_release(const char **why);

/* For the trace library. Returns why LTTng must not be loaded, or NULL. */
const char *internals_make_wait_files(const struct lttng_release *release);

/* For the module. */
void internals_start(void);
void internals_after_fork_in_child(void);

#endif
