/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The foreground process's end of the socket to the recorder. See recorder.h. */
#ifndef RDMA_TRACE_CLIENT_H
#define RDMA_TRACE_CLIENT_H

#include "ctf/notes.h"
#include "settings.h"

struct client {
	const struct settings *settings;
	pid_t recorder;
	/* -1 once the recorder has ended. */
	int fd;
	GString *unread;
	bool ready, killed;
	/* NULL unless the recorder got to the end. */
	struct notes *notes;
};

/* Starts the recorder. If that fails, the reason has been printed. */
bool client_open(struct client *client, const struct settings *settings);
/* To be called when fd is readable. */
void client_read(struct client *client);
void client_send(const struct client *client, int status);
/* Ends the recording, and waits until the trace is whole. */
void client_close(struct client *client, int status);

#endif
