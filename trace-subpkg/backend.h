/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What a back end offers to librdma-core-trace. The library binds each site to
 * the event of its name, so a site has one write and no wrapper knows a back end.
 * The LTTng module is loaded later than the library and may be a newer file, so
 * a change here takes a new MODULE_VERSION.
 */
#ifndef RDMA_TRACE_BACKEND_H
#define RDMA_TRACE_BACKEND_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct backend_event {
	const char *name;
	uint32_t record_size;
	/* Nonzero while the event is wanted. It may change at any time. NULL shuts the gate. */
	int *recording;
	/* Keeps errno, and does nothing while the event is not wanted. */
	void (*write)(const void *record);
};

struct backend {
	const char *version;
	/* Ends with NULL. */
	const struct backend_event *const *events;
	/* The back end calls dump, on any thread, when it wants the live objects. */
	void (*start)(void (*dump)(void));
	void (*before_fork)(void);
	void (*after_fork_in_parent)(void);
	/* Returns whether the child can still be traced. */
	bool (*after_fork_in_child)(void);
};

/* Returns NULL if the back end has no such event. */
static inline const struct backend_event *backend_find(const struct backend *backend,
						       const char *name)
{
	const struct backend_event *const *event = backend->events;

	while (*event && strcmp((*event)->name, name) != 0)
		event++;
	return *event;
}

#endif
