/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The recorder's side of a back end: it gets the events from the processes to the trace. */
#ifndef RDMA_TRACE_COLLECTOR_H
#define RDMA_TRACE_COLLECTOR_H

#include "tracees.h"
#include "settings.h"

struct collector {
	/* As --backend names it. */
	const char *name;

	/* In the foreground process. Settles the sizes in the settings, and changes nothing on the machine. */
	bool (*choose_sizes)(struct settings *settings, struct fault *fault);
	/* In the foreground process. Sets the variables that lead the command's processes here. */
	bool (*prepare)(const struct settings *settings, struct fault *fault);

	/* In the recorder, before and after it has notes and tracees. close() always follows. */
	bool (*open)(const struct settings *settings, struct fault *fault);
	bool (*start)(pid_t foreground, struct fault *fault);
	struct tracee_hooks tracees;
	/* Whether any process may still write. */
	bool (*has_writers)(void);
	/* Makes the trace whole. status is as in recorder.h, and cause as for notes_set_cause(). */
	void (*finish)(int status, const char *cause);
	void (*close)(void);

	/* In a new process, if the recorder was killed. May be NULL. */
	void (*clean_up)(void);
};

extern const struct collector lttng_collector, ring_collector;

#endif
