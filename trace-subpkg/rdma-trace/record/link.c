// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector.h"
#include "helper.h"
#include "link.h"
#include "message.h"
#include "recorder.h"

#define PATIENCE_SECONDS 60

static void take_line(struct link *link, const char *line)
{
	if (line[0] == MARK_READY[0])
		link->ready = true;
	else if (line[0] == MARK_NOTES[0])
		link->notes = notes_parse(line + 1);
	else if (line[0] != MARK_BUSY[0])
		advise("%s", line);
}

void link_read(struct link *link)
{
	char bytes[4096], *end;
	ssize_t count = read(link->fd, bytes, sizeof(bytes));
	int status;

	if (count <= 0) {
		close(link->fd);
		link->fd = -1;
		link->killed = waitpid(link->recorder, &status, 0) > 0 && WIFSIGNALED(status);
		return;
	}
	g_string_append_len(link->unread, bytes, count);
	while ((end = memchr(link->unread->str, '\n', link->unread->len))) {
		*end = 0;
		take_line(link, link->unread->str);
		g_string_erase(link->unread, 0, end + 1 - link->unread->str);
	}
}

static bool hears_within(const struct link *link, int seconds)
{
	struct pollfd recorder = { .fd = link->fd, .events = POLLIN };

	return TEMP_FAILURE_RETRY(poll(&recorder, 1, seconds * 1000));
}

/* False once nothing more will come. */
static bool read_patiently(struct link *link)
{
	if (link->fd < 0)
		return false;
	if (!hears_within(link, PATIENCE_SECONDS)) {
		if (link->settings->collector != &lttng_collector) {
			complain("the recorder, process %d, has not answered for %d s",
				 link->recorder, PATIENCE_SECONDS);
			advise("It is stopped, or waits for the disk. It will finish the trace when it can.");
			return false;
		}
		complain("the LTTng daemon has not answered for %d s", PATIENCE_SECONDS);
		kill(link->recorder, SIGNAL_IMPATIENT);
		if (!hears_within(link, 5)) {
			advise("Resume or restart lttng-sessiond. Process %d will then clean up.",
			       link->recorder);
			return false;
		}
	}
	link_read(link);
	return true;
}

/* Starts the recorder, or else a process that cleans up after it. */
static bool start_helper(struct link *link, void (*clean_up)(void))
{
	link->recorder = helper_fork("rdma-recorder", &link->fd);
	if (link->recorder < 0) {
		complain("cannot start a process: %s", g_strerror(errno));
		return false;
	}
	if (!link->recorder) {
		if (clean_up)
			clean_up();
		else
			recorder_run(link->settings);
		_exit(0);
	}
	return true;
}

bool link_open(struct link *link, const struct settings *settings)
{
	link->settings = settings;
	if (!start_helper(link, NULL))
		return false;
	link->unread = g_string_new(NULL);
	while (!link->ready && read_patiently(link))
		;
	if (!link->ready)
		g_string_free(link->unread, TRUE);
	return link->ready;
}

void link_send(const struct link *link, int status)
{
	send(link->fd, &status, sizeof(status), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void link_close(struct link *link, int status)
{
	void (*clean_up)(void) = link->settings->collector->clean_up;

	link_send(link, status);
	while (read_patiently(link))
		;
	if (link->killed && clean_up && start_helper(link, clean_up))
		while (read_patiently(link))
			;
	g_string_free(link->unread, TRUE);
}
