/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A core file as a target. It holds private memory, and the first page of each ELF file. */
#ifndef RDMA_TRACE_TARGET_CORE_H
#define RDMA_TRACE_TARGET_CORE_H

#include <sys/procfs.h>

#include "target.h"

struct core {
	/* Of struct mapping; of what the file holds of them; of struct thread; and of their registers. */
	GArray *mappings, *segments, *threads;
	GHashTable *registers;
	int signal;
	uid_t uid;
	/* Of the file, in nanoseconds since 1970. */
	int64_t time;
	/* The address of the program's name, which follows its environment. */
	uintptr_t name;
};

bool core_open(struct target *target, const char *path, struct fault *fault);
void core_close(struct target *target);
/* The variables that it was started with, or NULL. Free with g_strfreev(). */
char **core_environment(const struct target *target);
/* NULL if the core has no such thread. */
const elf_gregset_t *core_registers(const struct target *target, pid_t thread);

#endif
