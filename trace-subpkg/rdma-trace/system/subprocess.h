/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Work in a child process. Reading another process's memory can block for good,
 * beyond the reach of signals, and a thread that did so would keep the tool alive.
 * The two talk through shared memory, so the tool keeps no descriptor for a child.
 */
#ifndef RDMA_TRACE_SYSTEM_SUBPROCESS_H
#define RDMA_TRACE_SYSTEM_SUBPROCESS_H

#include <stdio.h>

#include <glib.h>

#include "fault.h"

struct subprocess {
	pid_t pid;
	struct subprocess_mailbox *mailbox;
	size_t mapped;
	bool is_asked, has_ended;
};

struct subprocess_work {
	void (*run)(FILE *results, void *data);
	void *data;
	/* The only other descriptors that the child keeps. */
	int keep[2];
};

bool subprocess_start(struct subprocess *subprocess, const struct subprocess_work *work,
		      struct fault *fault);
/*
 * Tells the child to end, and waits until the deadline, a g_get_monotonic_time().
 * Returns what it wrote. whole is false if it had to be killed, or died: then
 * the results end at its last subprocess_answer().
 */
GBytes *subprocess_finish(struct subprocess *subprocess, int64_t deadline, bool *whole);

/* For a subprocess that keeps running. False if its last answer has not come yet. */
bool subprocess_ask(struct subprocess *subprocess);
bool subprocess_has_ended(struct subprocess *subprocess);
/* NULL if the answer has not come by the deadline. */
GBytes *subprocess_await(struct subprocess *subprocess, int64_t deadline);

enum subprocess_call {
	SUBPROCESS_QUIET,
	SUBPROCESS_ASKED,
	SUBPROCESS_DISMISSED
};

/* In the child. If it is asked, the results are emptied for the answer. */
enum subprocess_call subprocess_listen(FILE *results, int ms);
/* Whether the tool has been killed. It holds for a subprocess of a subprocess too. */
bool subprocess_is_orphan(void);
/* Makes all results so far readable by the parent. */
void subprocess_answer(FILE *results);

/* Results as a series of values. The first takes over a floating one; the second ends with NULL. */
void results_add(FILE *results, GVariant *value);
GVariant *results_next(GBytes *results, size_t *at, const char *type);

#endif
