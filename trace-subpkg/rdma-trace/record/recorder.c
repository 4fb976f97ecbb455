// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <glib-unix.h>

#include "collector.h"
#include "ctf/write/folder.h"
#include "helper.h"
#include "message.h"
#include "notes.h"
#include "recorder.h"

#define CHECK_MS 200
/* For children that end just after the command, such as a server in the background. */
#define STRAGGLER_MS 2000

static const struct settings *settings;
static int status = STATUS_NONE;
static bool ending;

void recorder_flight_written(const char *cause)
{
	if (!ending)
		complain("%s: the last moments are written to %s", cause,
			 settings->folder ?: settings->relay);
}

static gboolean on_foreground(int fd, GIOCondition condition, void *unused)
{
	int said;

	if (read(fd, &said, sizeof(said)) != sizeof(said))
		said = STATUS_NONE;
	if (said == STATUS_INTERRUPTED) {
		current_notes->interrupted_ns = notes_now();
		return G_SOURCE_CONTINUE;
	}
	status = said;
	tracees_end_command(status);
	ending = true;
	return G_SOURCE_REMOVE;
}

static gboolean on_sigterm(void *unused)
{
	notes_add_problem("the recorder was told to end early");
	ending = true;
	return G_SOURCE_REMOVE;
}

static gboolean check_tracees(void *unused)
{
	if (!tracees_check() && !settings->command[0])
		ending = true;
	return G_SOURCE_CONTINUE;
}

static bool start(pid_t foreground, struct fault *fault)
{
	if (!settings->collector->open(settings, fault))
		return false;
	notes_begin(settings);
	if (!tracees_listen(settings->name, foreground, &settings->collector->tracees, fault) ||
	    !settings->collector->start(foreground, fault))
		return false;
	notes_save();
	return true;
}

void recorder_serve_while(bool (*goes_on)(void), int ms)
{
	gint64 deadline = g_get_monotonic_time() + ms * 1000;

	for (;;) {
		while (g_get_monotonic_time() < deadline && g_main_context_iteration(NULL, FALSE))
			;
		if (!goes_on() || g_get_monotonic_time() >= deadline)
			return;
		g_usleep(2000);
	}
}

/*
 * A crash, a failed exit or an interruption is what a flight recording is for, too.
 * How a process that we did not start has ended is not known, so it may have crashed.
 */
static char *cause_of_ending(void)
{
	if (status == STATUS_NONE)
		return g_strdup(settings->command[0] || tracees_check() ?
					"an interruption" :
					"the end of its processes");
	if (WIFSIGNALED(status))
		return g_strdup_printf("the command's death by signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status))
		return g_strdup_printf("the command's exit status %d", WEXITSTATUS(status));
	return NULL;
}

static void record(void)
{
	g_autofree char *flight_cause = NULL;

	g_unix_fd_add(STDERR_FILENO, G_IO_IN | G_IO_HUP, on_foreground, NULL);
	g_unix_signal_add(SIGTERM, on_sigterm, NULL);
	signal_unblock(SIGTERM);
	g_timeout_add(CHECK_MS, check_tracees, NULL);
	fputs(MARK_READY "\n", stderr);
	while (!ending)
		g_main_context_iteration(NULL, TRUE);
	if (status == STATUS_NOT_RUN)
		return;

	if (!settings->targets->len)
		recorder_serve_while(settings->collector->has_writers, STRAGGLER_MS);
	if (settings->flight)
		flight_cause = cause_of_ending();
	settings->collector->finish(status, flight_cause);
	fprintf(stderr, MARK_NOTES "%s\n", notes_on_one_line());
}

void recorder_run(const struct settings *chosen)
{
	g_auto(Fault) fault = {};
	pid_t foreground = getppid();
	bool started;
	sigset_t all;

	settings = chosen;
	setsid();
	/* Before there are threads, so that none of them takes the daemon's signals. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);

	started = start(foreground, &fault);
	if (started)
		record();
	else
		fault_print(&fault, "cannot record");

	settings->collector->close();
	if (settings->folder && (!started || status == STATUS_NOT_RUN))
		folder_abandon(settings->folder);
}
