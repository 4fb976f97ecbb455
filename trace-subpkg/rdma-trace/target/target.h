/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A process or a core file that the tool reads. Nothing in it is trusted. */
#ifndef RDMA_TRACE_TARGET_TARGET_H
#define RDMA_TRACE_TARGET_TARGET_H

#include <trace-subpkg/abi/direct.h>

#include "system/fault.h"
#include "system/process.h"

struct mapping {
	uintptr_t start, end;
	/* The file's name in the target's mount namespace, or empty; and the offset in it. */
	char *path;
	uint64_t offset;
	/* Writable, and not shared. */
	bool is_private_data;
	bool is_shared_data, is_code;
};

struct thread {
	pid_t id;
	/* Its letter in proc(5), such as R. */
	char state;
	int64_t cpu_ns;
};

struct target;

/* What a kind of target provides. These can block for good: see system/subprocess.h. */
struct target_ops {
	/* Returns how many bytes were read, or -1. */
	ssize_t (*read)(const struct target *target, uintptr_t address, void *to, size_t size);
	/* Arrays of struct mapping by address, and of struct thread by id. Unreference them. */
	GArray *(*mappings)(const struct target *target);
	GArray *(*threads)(const struct target *target);
	/* For each page from the address on: whether to read it leaves the target as it is. */
	bool (*resident)(const struct target *target, uintptr_t address, size_t pages, bool *each);
};

struct target {
	const struct target_ops *ops;
	struct process_status status;
	/* Its pid in its events. It starts out as status.pid. */
	pid_t traced_pid;
	/* The address of its struct live_root, or 0. */
	uintptr_t root;
	/* Of a running process: /proc/PID, and its mem. */
	int folder, memory;
	/* Of a core file, whose descriptor is memory; or NULL. */
	struct core *core;
};

bool target_read(const struct target *target, uintptr_t address, void *to, size_t size);
/* A longer text is cut. One that cannot be read is empty. */
void target_read_text(const struct target *target, uintptr_t address, char *to, size_t size);
#define TARGET_GET(target, address, to) target_read(target, (uintptr_t)(address), to, sizeof(*(to)))

bool target_read_ring(const void *target, uint64_t address, void *to, size_t size);
#define MEMORY_OF(target) (&(struct direct_memory){ target_read_ring, target })

enum target_library {
	TARGET_HAS_LIBRARY,
	TARGET_NO_VERBS,
	TARGET_NO_LIBRARY,
	/* Of another version, or word size. */
	TARGET_OTHER_LIBRARY
};

/* Looks for the trace library, and sets root if it is found. */
enum target_library target_find_root(struct target *target);
/* An empty array of struct mapping, which owns their paths. */
GArray *mappings_new(void);
/* NULL if nothing is mapped there. */
const struct mapping *mapping_at(const GArray *mappings, uintptr_t address);
/* Writable, and no device's: to read a device's registers is not safe. */
bool is_plain_data(const struct mapping *mapping);
/* The kernel's own pages for a queue are mapped from there. */
bool maps_verbs_device(const struct mapping *mapping);
int compare_threads(const void *left, const void *right);

/* The rest is in proc.c, and only for a running process. */
bool target_open(struct target *target, pid_t pid, struct fault *fault);
void target_close(struct target *target);
/* False, with the reason, if the administrator has forbidden attaching. */
bool attaching_is_allowed(struct fault *fault);
/* Reads the thread with that id anew. False if it has ended. */
bool target_thread(const struct target *target, struct thread *thread);
/* Only within the root's struct attachment. */
bool target_write(const struct target *target, size_t offset, const void *from, size_t size);
/* As process_path(), but never of a later process with the same pid. */
char *target_path(const struct target *target, const char *name);
/* The contents of /proc/PID/task/THREAD/NAME without the last newline, or NULL. */
char *target_thread_file(const struct target *target, pid_t thread, const char *name);

#endif
