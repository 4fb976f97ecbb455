// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>

#include "lifetime.h"

/* A command may take this long to obey a signal. */
#define TIME_TO_OBEY (60 * SECOND)
/* A shell exits with this plus the number of the signal that killed its program. */
#define SHELL_SIGNAL 128
/* The status of timeout(1) when the time is up. */
#define TIMED_OUT 124

int64_t noted_time(const struct host *host, uint64_t ns)
{
	/* Damaged notes must not overflow a time. */
	return ns && ns < (uint64_t)(INT64_MAX - host->origin) / 4 ? host->origin + (int64_t)ns : 0;
}

static int32_t status_byte(int64_t noted)
{
	return noted < 0 ? RDMA_ABSENT : (uint8_t)noted;
}

void lifetime_read(struct process *process, const struct notes *notes)
{
	int64_t interrupted = noted_time(process->host, notes->interrupted_ns);
	int32_t wrapper = status_byte(notes->exit_status);
	struct lifetime *lifetime = &process->lifetime;

	*lifetime = (struct lifetime){
		.ended = noted_time(process->host, process->noted->ended_ns),
		.stopped = noted_time(process->host, process->noted->stopped_ns),
		.resumed = noted_time(process->host, process->noted->resumed_ns),
		.signal = status_byte(process->noted->signal),
		.exit_status = status_byte(process->noted->exit_status),
		.state = process->noted->state,
	};
	lifetime->interrupted = interrupted && lifetime->ended > interrupted - LIFETIME_DELAY &&
				lifetime->ended - interrupted < TIME_TO_OBEY;
	if (!lifetime->ended || lifetime->signal >= 0 || lifetime->exit_status >= 0 ||
	    process->noted->attached > 0)
		return;
	/* The command is a launcher or a script, and its status is all that is known. */
	lifetime->ended_with_command =
		(notes->signal > 0 || wrapper == TIMED_OUT || wrapper > SHELL_SIGNAL) &&
		process->source->end - lifetime->ended < SECOND;
	if (!wrapper && !lifetime->interrupted)
		lifetime->exit_status = 0;
	else if (wrapper > SHELL_SIGNAL && wrapper < SHELL_SIGNAL + NSIG &&
		 notes->processes->len == 1)
		lifetime->signal = wrapper - SHELL_SIGNAL;
}
