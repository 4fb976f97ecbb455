/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Keeps tracing switched on in a running process (attachment.h). A subprocess renews
 * the lease, and ends it when the tool hangs up or dies.
 */
#ifndef RDMA_TRACE_TARGET_LEASE_H
#define RDMA_TRACE_TARGET_LEASE_H

#include <trace-subpkg/abi/attachment.h>

#include "system/subprocess.h"
#include "target.h"

/* The subprocess writes this, and it is good once the subprocess has answered. */
struct lease_report {
	enum target_library library;
	/* The process offers no lease, as it already does this work; another tool holds it. */
	bool is_refused, is_taken;
	/* It has ended, or runs another program. */
	bool is_gone;
	enum lease_state state;
	unsigned int lapses;
	/* Why the lease would harm it, as the end of a sentence, or empty; and what to do. */
	char obstacle[256], fix[256];
};

struct holder {
	struct target target;
	enum lease_kind kind;
	/* For LEASE_RING: the abstract socket's name. */
	const char *recorder;
	/* In the subprocess, for each subprocess_ask(). The target may have no root. */
	void (*answer)(const struct target *target, FILE *results);

	/* lease_begin() sets the rest. */
	uint8_t key[ATTACH_KEY_SIZE];
	struct subprocess subprocess;
	const volatile struct lease_report *report;
};

/* Opens the target too. On failure there is nothing to end. */
bool lease_begin(struct holder *holder, pid_t pid, struct fault *fault);
/* Returns the last report. */
struct lease_report lease_end(struct holder *holder);
/* Whether the process has our library and lets itself be looked into. */
bool lease_check(const struct holder *holder, struct fault *fault);

#endif
