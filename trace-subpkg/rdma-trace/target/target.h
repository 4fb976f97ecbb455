/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The memory of a running process. Nothing in it is trusted. The kernel decides
 * once, when it is opened, whether this user may trace the process; after an
 * exec(), or when the pid is used again, the descriptor reads nothing.
 */
#ifndef RDMA_TRACE_TARGET_TARGET_H
#define RDMA_TRACE_TARGET_TARGET_H

#include <stddef.h>

#include "system/process.h"

/* The decoders include this, and GLib clashes with the providers' headers. */
struct fault;

struct target {
	struct process_status status;
	/* What its events call it. It starts out as status.pid. */
	pid_t traced_pid;
	/* /proc/PID, and its mem. */
	int folder, memory;
	/* The address of its struct live_root, or 0. */
	uintptr_t root;
};

enum target_library {
	TARGET_HAS_LIBRARY,
	TARGET_NO_VERBS,
	TARGET_NO_LIBRARY,
	/* Of another version, or word size. */
	TARGET_OTHER_LIBRARY
};

bool target_open(struct target *target, pid_t pid, struct fault *fault);
void target_close(struct target *target);
/* False, with the reason, if the administrator has forbidden attaching. */
bool attaching_is_allowed(struct fault *fault);

/* These can block for good: see system/subprocess.h. */
enum target_library target_find_root(struct target *target);
bool target_read(const struct target *target, uintptr_t address, void *to, size_t size);
/* A longer text is cut. One that cannot be read is empty. */
void target_read_text(const struct target *target, uintptr_t address, char *to, size_t size);
/* Only within the root's struct attachment. */
bool target_write(const struct target *target, size_t offset, const void *from, size_t size);
/* The contents of a file below /proc/PID, or NULL. */
char *target_file(const struct target *target, const char *name);

#define TARGET_GET(target, address, to) target_read(target, (uintptr_t)(address), to, sizeof(*(to)))

#endif
