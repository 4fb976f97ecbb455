/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the processes, takes their samples and waits in between, for every form of `top`. */
#ifndef RDMA_TRACE_TOP_SAMPLER_H
#define RDMA_TRACE_TOP_SAMPLER_H

#include <signal.h>

#include "attached.h"
#include "sample.h"
#include "system/selection.h"

#define NO_INPUT (-1)

struct sampler {
	/* The caller sets these. pid 0 means every process. */
	double interval;
	pid_t pid;
	struct selection selection;
	struct attached attached;
	/* Do not name the processes that are left out because their job cannot be read. */
	bool quiet;

	/* The latest, or NULL. */
	struct sample *sample;

	/* Of struct process by pid, selected or not. */
	GHashTable *processes;
	sigset_t held;
	int signals;
};

enum wake {
	WAKE_DUE,
	/* There is input, or the terminal has a new size. */
	WAKE_INPUT,
	/* A signal asks us to end, or the input is gone. */
	WAKE_END
};

/* From here until sampler_stop(), SIGHUP, SIGINT and SIGTERM only end a wait. */
bool sampler_start(struct sampler *sampler, GError **error);
bool sampler_take(struct sampler *sampler, GError **error);
/* Until the next sample is due. With NO_INPUT it never returns WAKE_INPUT. */
enum wake sampler_wait(struct sampler *sampler, int input);
/* Keeps the signals blocked after sampler_stop(), for a form that only a signal ends. */
void sampler_keep_signals(struct sampler *sampler);
/* Takes no more samples. A signal that has come now has its usual effect. */
void sampler_stop(struct sampler *sampler);
/* Stops, and frees the sample. */
void sampler_clear(struct sampler *sampler);

#endif
