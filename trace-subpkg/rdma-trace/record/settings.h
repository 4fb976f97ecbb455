/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the user asked `record` for, checked and spelled out. */
#ifndef RDMA_TRACE_RECORD_SETTINGS_H
#define RDMA_TRACE_RECORD_SETTINGS_H

#include <glib.h>

#include "catalogue/catalogue.h"
#include "lttng/ctl/buffers.h"
#include "system/launcher.h"

struct settings {
	/* Empty if there is none. */
	char **command;
	/* The running processes to attach to, as struct process_status. */
	GArray *targets;

	const struct collector *collector;

	/* Unique among hosts: names the session, the socket and the triggers. */
	char *name;
	/* One of these two is NULL. folder is as the user spelled it. */
	char *folder, *relay_url;
	/* -o, if other ranks or attempts may share it. It holds `folder`, or is the same. */
	char *job_folder;
	/* Its rank is negative unless `record` itself is a rank. */
	struct placement placement;
	/* How many recordings of this rank job_folder held before. */
	unsigned int earlier;
	/* As the user spelled it, and as HOST[:CONTROL_PORT]. */
	char *relay, *relay_control;

	/* LTTng's patterns, as strings. */
	GPtrArray *events;
	/* The least severe enum rdma_trace_level that is recorded. */
	int level;
	/* As the user asked, rounded up to a power of two, or 0, and as the collector settled it. */
	uint64_t buffer_size;
	struct buffers buffers;
	/* The most that the folder holds, or 0. */
	uint64_t max_size;
	/* Whether the command gets the preload. */
	bool preloads;
	bool checks;
	bool flight;
	/* The patterns of the failures that end a flight recording. */
	GPtrArray *flight_on;
	/* Whether the user named them. */
	bool flight_on_given;
	/* Nanoseconds without a completion that do so too, or 0. */
	uint64_t flight_idle;
};

extern const GOptionEntry settings_options[];

/* Reads the options, and changes nothing on the machine. Says what is wrong with them. */
bool settings_read(struct settings *settings, char **command);
/* Whether --events and --level choose this event. */
bool settings_records(const struct settings *settings, const struct event_type *type);

#endif
