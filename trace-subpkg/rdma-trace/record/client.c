// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector.h"
#include "helper.h"
#include "client.h"
#include "message.h"
#include "recorder.h"

#define PATIENCE_SECONDS 60

static void take_line(struct client *client, const char *line)
{
	if (line[0] == MARK_READY[0])
		client->ready = true;
	else if (line[0] == MARK_NOTES[0])
		client->notes = notes_parse(line + 1);
	else if (line[0] != MARK_BUSY[0])
		advise("%s", line);
}

void client_read(struct client *client)
{
	char bytes[4096], *end;
	ssize_t count = read(client->fd, bytes, sizeof(bytes));
	int status;

	if (count <= 0) {
		close(client->fd);
		client->fd = -1;
		client->killed = waitpid(client->recorder, &status, 0) > 0 && WIFSIGNALED(status);
		return;
	}
	g_string_append_len(client->unread, bytes, count);
	while ((end = memchr(client->unread->str, '\n', client->unread->len))) {
		*end = 0;
		take_line(client, client->unread->str);
		g_string_erase(client->unread, 0, end + 1 - client->unread->str);
	}
}

static bool hears_within(const struct client *client, int seconds)
{
	struct pollfd recorder = { .fd = client->fd, .events = POLLIN };

	return TEMP_FAILURE_RETRY(poll(&recorder, 1, seconds * 1000));
}

/* False once nothing more will come. */
static bool read_with_timeout(struct client *client)
{
	if (client->fd < 0)
		return false;
	if (!hears_within(client, PATIENCE_SECONDS)) {
		if (client->settings->collector != &lttng_collector) {
			complain("the recorder, process %d, has not answered for %d s",
				 client->recorder, PATIENCE_SECONDS);
			advise("It is stopped, or waits for the disk. It will finish the trace when it can.");
			return false;
		}
		complain("the LTTng daemon has not answered for %d s", PATIENCE_SECONDS);
		kill(client->recorder, SIGNAL_TIMEOUT);
		if (!hears_within(client, 5)) {
			advise("Resume or restart lttng-sessiond. Process %d will then clean up.",
			       client->recorder);
			return false;
		}
	}
	client_read(client);
	return true;
}

/* Starts the recorder, or else a process that cleans up after it. */
static bool start_helper(struct client *client, void (*clean_up)(void))
{
	client->recorder = helper_fork("rdma-recorder", &client->fd);
	if (client->recorder < 0) {
		complain("cannot start a process: %s", g_strerror(errno));
		return false;
	}
	if (!client->recorder) {
		if (clean_up)
			clean_up();
		else
			recorder_run(client->settings);
		_exit(0);
	}
	return true;
}

bool client_open(struct client *client, const struct settings *settings)
{
	client->settings = settings;
	if (!start_helper(client, NULL))
		return false;
	client->unread = g_string_new(NULL);
	while (!client->ready && read_with_timeout(client))
		;
	if (!client->ready)
		g_string_free(client->unread, TRUE);
	return client->ready;
}

void client_send(const struct client *client, int status)
{
	send(client->fd, &status, sizeof(status), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void client_close(struct client *client, int status)
{
	void (*clean_up)(void) = client->settings->collector->clean_up;

	client_send(client, status);
	while (read_with_timeout(client))
		;
	if (client->killed && clean_up && start_helper(client, clean_up))
		while (read_with_timeout(client))
			;
	g_string_free(client->unread, TRUE);
}
