/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the LTTng module offers to librdma-core-trace. */
#ifndef RDMA_TRACE_MODULE_H
#define RDMA_TRACE_MODULE_H

#include <stdbool.h>
#include <stdint.h>

#include <trace_config.h>

#define MODULE_PATH "rdma-core-trace/librdma-core-trace-lttng.so"
#define MODULE_SYMBOL "rdma_core_trace_module"

/* The package may be upgraded between the loading of the two. */
#define MODULE_VERSION "1 for rdma-core " RDMA_TRACE_UPSTREAM

struct module_event {
	const char *name;
	uint32_t record_size;
	int *recording;
	/* Keeps errno. */
	void (*write)(const void *record);
};

struct module {
	const char *version;
	/* Ends with NULL. */
	const struct module_event *const *events;
	/* dump runs on LTTng's thread whenever a session starts. */
	void (*start)(void (*dump)(void));
	void (*before_fork)(void);
	void (*after_fork_in_parent)(void);
	/* Returns whether the child can still be traced. */
	bool (*after_fork_in_child)(void);
};

#endif
