// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Records through an LTTng session. */
#include <unistd.h>

#include "backend.h"
#include "record/flight_writes.h"
#include "record/helper.h"

/* Each attempt to get buffers expects this many times more recordings than the last. */
#define RETRY_FACTOR 8
#define BUFFER_ATTEMPTS 4

static const struct settings *settings;
/* Those in the settings. They shrink if /dev/shm has too little room. */
static struct buffers *buffers;
static bool stopped;

static bool choose_sizes(struct settings *chosen, struct fault *fault)
{
	buffers = &chosen->buffers;
	return daemon_is_available(fault) && session_check_max_size(chosen, fault) &&
	       buffers_choose(buffers, chosen->buffer_size, chosen->flight, 1, fault);
}

static bool prepare(const struct settings *chosen, struct fault *fault)
{
	daemon_set_paths();
	if (chosen->targets->len ? !attach_prepare(chosen, fault) : !daemon_choose_home(fault))
		return false;
	tracees_set_variables(chosen->name, false);
	/* The first process waits while the buffers are made, and LTTng's 3 s may not do. */
	g_setenv("LTTNG_UST_REGISTER_TIMEOUT", "20000", FALSE);
	return true;
}

static void check_destination(void)
{
	if (relay_was_lost())
		notes_add_problem("the relay went away, so the trace is cut short");
	if (settings->folder && room_in(settings->folder) < 64 * KIB)
		notes_add_problem("the disk is full, so the trace may be cut short");
}

static void finish(int status, const char *cause)
{
	bool writes_flight = settings->flight && lttng_flight_stop(cause);
	unsigned int slot = 0;
	int64_t now;
	int ret;

	tracees_check();
	stopped = true;
	/* One thread in the process serves both, so the stop below waits for this dump. */
	if (writes_flight) {
		session_dump_state();
		slot = flight_begin_write(notes_now());
	}
	if (settings->relay) {
		notes_end(status);
		if (!session_write_line(notes_on_one_line()))
			notes_add_problem("the ports' counters did not reach the relay");
	}

	now = g_get_monotonic_time();
	ret = session_stop();
	notes_end(status);
	if (!ret && writes_flight)
		ret = lttng_flight_snapshot(slot);
	if (ret == -LTTNG_ERR_NO_SESSIOND || ret == -LTTNG_ERR_SESS_NOT_FOUND)
		notes_add_problem(
			"the LTTng daemon or its session ended early, so the trace is cut "
			"short");
	else if (ret)
		notes_add_problem("LTTng could not finish the trace: %s", CTL(lttng_strerror)(ret));
	current_notes->events_lost = session_lost_events();
	check_destination();
	if (settings->folder)
		lttng_files_check(settings, now);
	notes_save();
}

static void discard_session(void)
{
	session_destroy();
	if (settings->folder)
		lttng_files_remove(settings);
}

/* A recording on another daemon may fill /dev/shm meanwhile, so retry with smaller buffers. */
static bool start_with_buffers(enum first_result *result, struct fault *fault)
{
	uint64_t recordings = daemon_count_others() + 1;

	for (int i = 0; i < BUFFER_ATTEMPTS; i++, recordings *= RETRY_FACTOR) {
		if (!buffers_choose(buffers, settings->buffer_size, settings->flight, recordings,
				    fault) ||
		    !session_start(settings, fault))
			return false;
		*result = first_process_start(settings);
		if (*result != FIRST_LACKS_BUFFERS)
			return true;
		first_process_end();
		discard_session();
		recorder_say_busy();
	}
	return fault_set(fault,
			 "Check the room in /dev/shm and in the folder, and the daemon's "
			 "`ulimit -n`.",
			 "LTTng could not make its buffers and files");
}

static bool open_session(const struct settings *chosen, struct fault *fault)
{
	enum first_result result;

	settings = chosen;
	/* NOLINTNEXTLINE(bugprone-signal-handler): it only calls kill(). */
	signal(SIGNAL_TIMEOUT, daemon_kill_if_unshared);
	signal_unblock(SIGNAL_TIMEOUT);

	if (settings->relay && !relay_connect(settings, fault))
		return false;
	if (!daemon_enter(settings->name, fault) || !start_with_buffers(&result, fault))
		return false;
	daemon_unlock();
	recorder_say_busy();
	first_process_end();
	if (result == FIRST_HAS_BUFFERS && settings->folder && !settings->flight)
		lttng_files_await_metadata(settings);
	return true;
}

static bool start(pid_t foreground, struct fault *fault)
{
	if ((settings->flight && !lttng_flight_start(settings, fault)) || !attach(settings, fault))
		return false;
	if (getppid() != foreground)
		return fault_set(fault, "Try again.", "it was interrupted");
	return true;
}

static void hear(const struct request *request)
{
	struct process_status process;

	if (strcmp(request->word, "join") != 0)
		return;
	/* The daemon too knows a process by its socket's credentials. */
	if (process_find(request->pid, &process))
		tracees_add(&process, request->own_pid, false);
	if (g_socket_send(request->socket, "", 1, NULL, NULL) < 0)
		notes_add_problem("the LTTng daemon was too slow for process %d, whose first "
				  "events are missing",
				  request->own_pid);
}

static const char *admit(pid_t pid)
{
	return session_add_process(pid) ? "the LTTng daemon was gone" : NULL;
}

static void close_session(void)
{
	if (settings->flight)
		flight_unwatch(settings->name);
	if (stopped)
		session_destroy();
	else
		discard_session();
	recorder_say_busy();
	daemon_leave();
}

const struct collector lttng_collector = {
	.name = "lttng",
	.choose_sizes = choose_sizes,
	.prepare = prepare,
	.open = open_session,
	.start = start,
	.tracees = { hear, admit, session_remove_process },
	.has_writers = tracees_check,
	.finish = finish,
	.close = close_session,
	.clean_up = daemon_leave,
};
