// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <glib-unix.h>
#include <lttng/lttng.h>

#include "attach.h"
#include "daemon.h"
#include "flight.h"
#include "folder.h"
#include "front.h"
#include "helper.h"
#include "members.h"
#include "message.h"
#include "notes.h"
#include "recorder.h"
#include "relay.h"
#include "session.h"
#include "text.h"

#define CHECK_MS 200
/* For children that end just after the command, such as a server in the background. */
#define STRAGGLER_MS 2000
/* For the news of a failure just before the end, which comes by way of the daemon. */
#define LAST_FAILURE_MS 300
/* A program that fails often exits before it can be asked for its objects. */
#define DUMP_MS 2000

static const struct plan *plan;
static int status = STATUS_NONE;
static bool ending, stopped;

static void check_destination(void)
{
	if (relay_was_lost())
		notes_add_problem("the relay went away, so the trace is cut short");
	if (plan->folder && room_in(plan->folder) < 64 * KIB)
		notes_add_problem("the disk is full, so the trace may be cut short");
}

/* The trace is whole after this. flight_cause says why a flight recording is written. */
static void stop(const char *flight_cause)
{
	int64_t lost;
	int ret;

	stopped = true;
	/* The stop waits for the dump: one thread in the process serves both. */
	if (flight_cause)
		session_dump_state();
	notes_set("flight_cause", text_for_json(flight_cause));
	if (plan->relay) {
		notes_end(status);
		if (!session_write_line(notes_on_one_line()))
			notes_add_problem("the ports' counters did not reach the relay");
	}

	ret = session_stop();
	notes_end(status);
	if (!ret && flight_cause)
		ret = session_snapshot();
	if (ret == -LTTNG_ERR_NO_SESSIOND || ret == -LTTNG_ERR_SESS_NOT_FOUND)
		notes_add_problem(
			"the LTTng daemon or its session ended early, so the trace is cut "
			"short");
	else if (ret)
		notes_add_problem("LTTng could not finish the trace: %s", lttng_strerror(ret));
	lost = session_lost_events();
	notes_set("events_lost", lost < 0 ? NULL : json_object_new_int64(lost));
	check_destination();
	notes_save();
}

static void on_failure(pid_t pid)
{
	g_autofree char *cause = NULL;

	if (stopped || !members_name(pid))
		return;
	cause = g_strdup_printf("a failure in process %d (%s)", pid, members_name(pid));
	stop(cause);
	flight_unwatch(plan->name);
	if (!plan->command[0])
		ending = true;
	else if (!ending)
		complain("%s: the last moments are written to %s", cause,
			 plan->folder ?: plan->relay);
}

static gboolean on_front(int fd, GIOCondition condition, void *unused)
{
	if (read(fd, &status, sizeof(status)) != sizeof(status))
		status = STATUS_NONE;
	ending = true;
	return G_SOURCE_REMOVE;
}

static gboolean on_sigterm(void *unused)
{
	notes_add_problem("the recorder was told to end early");
	ending = true;
	return G_SOURCE_REMOVE;
}

static gboolean check_members(void *unused)
{
	if (!members_check() && !plan->command[0])
		ending = true;
	return G_SOURCE_CONTINUE;
}

static gboolean dump_state(void *unused)
{
	if (!stopped)
		session_dump_state();
	return !stopped;
}

static bool start(pid_t front, struct fault *fault)
{
	int ret;

	if (plan->relay && !relay_connect(plan, fault))
		return false;
	if (!daemon_enter(plan->name, fault) || !session_create(plan, fault))
		return false;
	daemon_unlock();
	front_keep_waiting();

	notes_begin(plan);
	if (!members_listen(plan->name, front, fault) ||
	    (plan->flight && !flight_watch(plan, on_failure, fault)) || !attach(plan, fault))
		return false;
	if (getppid() != front)
		return fault_set(fault, "Try again.", "it was interrupted");
	ret = session_start();
	if (ret)
		return fault_set(fault, "Run `rdma-trace doctor`.", "LTTng did not start: %s",
				 lttng_strerror(ret));
	notes_save();
	return true;
}

static void serve_for(int ms, bool (*done)(void))
{
	gint64 deadline = g_get_monotonic_time() + ms * 1000;

	for (;;) {
		while (g_get_monotonic_time() < deadline && g_main_context_iteration(NULL, FALSE))
			;
		if (done() || g_get_monotonic_time() >= deadline)
			return;
		g_usleep(5000);
	}
}

static bool all_have_ended(void)
{
	return !members_check();
}

static bool has_stopped(void)
{
	return stopped;
}

/* A crash, a failed exit or an interruption is what a flight recording is for, too. */
static char *cause_of_ending(void)
{
	if (status == STATUS_NONE)
		return plan->command[0] || members_check() ? g_strdup("an interruption") : NULL;
	if (WIFSIGNALED(status))
		return g_strdup_printf("the command's death by signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status))
		return g_strdup_printf("the command's exit status %d", WEXITSTATUS(status));
	return NULL;
}

static void record(void)
{
	g_autofree char *flight_cause = NULL;

	g_unix_fd_add(STDERR_FILENO, G_IO_IN | G_IO_HUP, on_front, NULL);
	g_unix_signal_add(SIGTERM, on_sigterm, NULL);
	signal_unblock(SIGTERM);
	g_timeout_add(CHECK_MS, check_members, NULL);
	if (plan->flight)
		g_timeout_add(DUMP_MS, dump_state, NULL);
	fputs(MARK_READY "\n", stderr);
	while (!ending)
		g_main_context_iteration(NULL, TRUE);
	if (status == STATUS_NOT_RUN)
		return;

	if (!plan->targets->len)
		serve_for(STRAGGLER_MS, all_have_ended);
	if (plan->flight) {
		flight_catch_up();
		serve_for(LAST_FAILURE_MS, has_stopped);
		flight_cause = cause_of_ending();
	}
	members_check();
	if (!stopped) {
		stop(flight_cause);
	} else {
		notes_end(status);
		notes_save();
	}
	fprintf(stderr, MARK_NOTES "%s\n", notes_on_one_line());
}

void recorder_run(const struct plan *chosen)
{
	g_auto(Fault) fault = {};
	pid_t front = getppid();
	bool started;
	sigset_t all;

	plan = chosen;
	setsid();
	/* Before there are threads, so that none of them takes the daemon's signals. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);
	/* NOLINTNEXTLINE(bugprone-signal-handler): it only calls kill(). */
	signal(SIGNAL_IMPATIENT, daemon_kill_if_unshared);
	signal_unblock(SIGNAL_IMPATIENT);

	started = start(front, &fault);
	if (started)
		record();
	else
		fault_print(&fault, "cannot record");

	if (plan->flight)
		flight_unwatch(plan->name);
	session_destroy();
	front_keep_waiting();
	daemon_leave();
	if (plan->folder && (!started || status == STATUS_NOT_RUN))
		folder_abandon(plan->folder);
}
