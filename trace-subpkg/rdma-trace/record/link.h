/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The front's hold on the recorder. See recorder.h. */
#ifndef RDMA_TRACE_LINK_H
#define RDMA_TRACE_LINK_H

#include "ctf/notes.h"
#include "settings.h"

struct link {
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
bool link_open(struct link *link, const struct settings *settings);
/* To be called when fd is readable. */
void link_read(struct link *link);
void link_send(const struct link *link, int status);
/* Ends the recording, and waits until the trace is whole. */
void link_close(struct link *link, int status);

#endif
