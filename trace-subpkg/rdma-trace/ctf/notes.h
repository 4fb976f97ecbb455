/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The notes: what rdma-trace.json says of a recording or a dump. A member has the name of its key,
 * and rdma-trace-record(1) describes them. What is not known is "", 0, an empty list or a NULL map,
 * and RDMA_ABSENT in an int64_t. Texts are not owned, so they must be interned or constant.
 */
#ifndef RDMA_TRACE_CTF_NOTES_H
#define RDMA_TRACE_CTF_NOTES_H

#include <stdbool.h>

#include <glib.h>
#include <json.h>

#define NOTES_NAME "rdma-trace.json"
/* With a number, a folder beside the notes that `rdma-trace snapshot` made. */
#define SNAPSHOT_PREFIX "snapshot-"

struct noted_placement {
	int64_t rank;
	const char *job;
	uint64_t job_size, restarts, local_size;
};

/* A descriptor for events. Each time is that of the first of the last looks that all found it so. */
struct noted_event_file {
	uint64_t fd, unread_ns, awaited_ns;
};

/* An untraced process has only a pid and a reason. */
struct noted_process {
	uint64_t pid, outer_pid, pid_ns, start_ticks;
	const char *name, *reason, *state;
	struct noted_placement placement;
	uint64_t joined_ns, stopped_ns, resumed_ns, ended_ns;
	int64_t attached, running, exit_status, signal;
	/* Of GUINT_TO_POINTER(). */
	GPtrArray *writers;
	/* Of struct noted_event_file: those that were unread or awaited at the last look. */
	GPtrArray *event_files;
	/* Its variables; and its locked-memory limit, as /proc/PID/limits has it. */
	struct json_object *settings;
	const char *memlock;
	/* Only in a dump. */
	int64_t uid;
	const char *user, *slurm_job, *pod, *cgroup, *environment;
};

struct noted_port {
	const char *device, *state, *firmware;
	uint64_t port;
	/* Each maps a counter's name to its value. */
	struct json_object *start, *end;
	/* Its table of partition keys, of GUINT_TO_POINTER(). Its empty end is left out. */
	GPtrArray *pkeys;
};

struct noted_stream {
	const char *name;
	uint64_t size;
};

/* Entries with one number are calls that were inlined into each other, outermost first. */
struct noted_frame {
	/* From 1. The caller is an earlier frame, or 0. */
	uint64_t frame, caller;
	const char *function, *module, *file;
	uint64_t line, offset;
};

struct notes {
	uint64_t format_version, max_size, buffer_size, run, interrupted_ns;
	const char *host, *level, *backend, *started, *ended, *output, *recorder;
	struct noted_placement placement;
	bool flight;
	const char *flight_cause, *flight_event, *missing_link, *missing_for;
	int64_t flight_partial, exit_status, signal, events_lost, whole_host;
	uint64_t events_recorded, events_dropped, failures, processes_unlisted, untraced_unlisted;
	/* Maps an event's name to its count. NULL if LTTng wrote the events. */
	struct json_object *counts;
	/* Of texts. */
	GPtrArray *command, *events, *problems;
	/* Of the structs above. */
	GPtrArray *processes, *untraced, *ports, *streams, *frames;
};

/* NULL unless it is a JSON object. A value of the wrong type is converted, or is not known. */
struct notes *notes_parse(const char *text);
struct notes *notes_new(void);
void notes_free(struct notes *notes);
typedef struct notes Notes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notes, notes_free)
/* For NULL, notes in which nothing is known. */
const struct notes *notes_or_empty(const struct notes *notes);

/* Each appends an entry in which nothing is known yet. */
struct noted_process *noted_process_add(GPtrArray *list);
struct noted_event_file *noted_event_file_add(GPtrArray *list);
struct noted_port *noted_port_add(GPtrArray *list);
struct noted_frame *noted_frame_add(GPtrArray *list);

/* The list may be NULL. A descriptor that is not in it has times of 0. */
const struct noted_event_file *noted_event_file(const GPtrArray *list, int64_t fd);

/* Returns what stands in for a private text of a kind such as "host". */
typedef const char *notes_alias(const char *kind, const char *text);
/* style is json-c's flags. With an alias, the result is for a redacted copy. Free with g_free(). */
char *notes_format(const struct notes *notes, int style, notes_alias *alias);

#endif
