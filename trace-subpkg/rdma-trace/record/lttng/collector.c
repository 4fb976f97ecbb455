// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Records through an LTTng session. */
#include <unistd.h>

#include "backend.h"
#include "record/flight_writes.h"
#include "record/helper.h"

/* Each attempt to get buffers expects this many times more recordings than the last. */
#define CROWD_FACTOR 8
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
	members_set_variables(chosen->name, false);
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

	members_check();
	stopped = true;
	/* The stop waits for the dump: one thread in the process serves both. */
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

/* Recordings on one daemon take turns here. Those on others may take the room meanwhile. */
static bool start_with_buffers(enum priming *priming, struct fault *fault)
{
	uint64_t crowd = daemon_count_rivals() + 1;

	for (int i = 0; i < BUFFER_ATTEMPTS; i++, crowd *= CROWD_FACTOR) {
		if (!buffers_choose(buffers, settings->buffer_size, settings->flight, crowd,
					  fault) ||
		    !session_start(settings, fault))
			return false;
		*priming = first_process_start(settings);
		if (*priming != PRIMING_LACKS_BUFFERS)
			return true;
		first_process_end();
		discard_session();
		front_keep_waiting();
	}
	return fault_set(fault,
			 "Check the room in /dev/shm and in the folder, and the daemon's "
			 "`ulimit -n`.",
			 "LTTng could not make its buffers and files");
}

static bool open_session(const struct settings *chosen, struct fault *fault)
{
	enum priming priming;

	settings = chosen;
	/* NOLINTNEXTLINE(bugprone-signal-handler): it only calls kill(). */
	signal(SIGNAL_IMPATIENT, daemon_kill_if_unshared);
	signal_unblock(SIGNAL_IMPATIENT);

	if (settings->relay && !relay_connect(settings, fault))
		return false;
	if (!daemon_enter(settings->name, fault) || !start_with_buffers(&priming, fault))
		return false;
	daemon_unlock();
	front_keep_waiting();
	first_process_end();
	if (priming == PRIMED && settings->folder && !settings->flight)
		lttng_files_await_metadata(settings);
	return true;
}

static bool start(pid_t front, struct fault *fault)
{
	if ((settings->flight && !lttng_flight_start(settings, fault)) || !attach(settings, fault))
		return false;
	if (getppid() != front)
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
		members_add(&process, request->own_pid, false);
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
	front_keep_waiting();
	daemon_leave();
}

const struct collector lttng_collector = {
	.name = "lttng",
	.choose_sizes = choose_sizes,
	.prepare = prepare,
	.open = open_session,
	.start = start,
	.members = { hear, admit, session_remove_process },
	.has_writers = members_check,
	.finish = finish,
	.close = close_session,
	.clean_up = daemon_leave,
};
