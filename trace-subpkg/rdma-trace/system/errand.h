/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Work in a child process. Reading another process's memory can block for good,
 * beyond the reach of signals, and a thread that did so would keep the tool alive.
 * The two talk through shared memory, so the tool keeps no descriptor for a child.
 */
#ifndef RDMA_TRACE_ERRAND_H
#define RDMA_TRACE_ERRAND_H

#include <stdio.h>

#include <glib.h>

#include "fault.h"

struct errand {
	pid_t pid;
	struct errand_mailbox *mailbox;
	size_t mapped;
	bool is_asked, has_ended;
};

struct errand_work {
	/* line is the descriptor of the shared memory, for the functions below. */
	void (*run)(FILE *results, int line, void *data);
	void *data;
	/* The only other descriptors that the child keeps. */
	int keep[2];
};

bool errand_start(struct errand *errand, const struct errand_work *work, struct fault *fault);
/*
 * Hangs up, and gives the child until the deadline, in g_get_monotonic_time()'s
 * terms. Returns what it wrote. whole is false if it had to be killed, or died: then
 * the results end at its last errand_answer().
 */
GBytes *errand_finish(struct errand *errand, int64_t deadline, bool *whole);

/* For an errand that stays. False if it still owes an answer, and so is not asked again. */
bool errand_ask(struct errand *errand);
bool errand_has_ended(struct errand *errand);
/* NULL if the answer has not come by the deadline. */
GBytes *errand_await(struct errand *errand, int64_t deadline);

enum errand_call {
	ERRAND_QUIET,
	ERRAND_ASKED,
	ERRAND_DISMISSED
};

/* In the child. If it is asked, the results are emptied for the answer. */
enum errand_call errand_listen(FILE *results, int line, int ms);
/* Hands over all that was written since. */
void errand_answer(FILE *results, int line);

#endif
