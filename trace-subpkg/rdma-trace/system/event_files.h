/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A process's descriptors for asynchronous events and completion events, seen from outside. */
#ifndef RDMA_TRACE_EVENT_FILES_H
#define RDMA_TRACE_EVENT_FILES_H

#include <stdbool.h>
#include <sys/types.h>

#include <glib.h>

struct event_file {
	int fd;
	/* It holds an event. This is known only with the right to trace the process. */
	bool is_unread;
	/* It is in an epoll set on which a thread sleeps. */
	bool is_awaited;
};

/* Of struct event_file. It reads no event, and changes nothing in the process. */
GArray *event_files_of(pid_t pid);

#endif
