/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a recording knows beyond its events. docs/recording.md describes the keys. */
#ifndef RDMA_TRACE_NOTES_H
#define RDMA_TRACE_NOTES_H

#include <json.h>

#include "settings.h"
#include "system/process.h"

/* Their share of --max-size. */
uint64_t notes_room(const struct settings *settings);

void notes_begin(const struct settings *settings);
/* Takes over value. */
void notes_set(const char *key, struct json_object *value);
/*
 * Appends {"pid": pid, key: text} to the array named list, and returns that
 * object. Past the notes' room it only counts, and returns NULL.
 */
struct json_object *notes_add_process(const char *list, pid_t pid, const char *key,
				      const char *text);
/* Adds to an entry of "processes" which rank it is, if any. pid is as we see it. */
void notes_add_rank(struct json_object *process, pid_t pid);
/* Adds to such an entry what tells its process from others with the same pid. */
void notes_add_identity(struct json_object *process, const struct process_status *status);
/* The time by the trace's clock, CLOCK_MONOTONIC. */
struct json_object *notes_now(void);
/* Adds "exit_status" or "signal". status is a wait status, or negative. */
void notes_add_status(struct json_object *object, int status);
/* Something that makes the trace less than whole. */
void notes_add_problem(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Why a flight recording is written, or NULL if it is not. */
void notes_set_cause(const char *cause);
/* status is a wait status, or negative. */
void notes_end(int status);

/* Between these two, all changes go to a copy that is saved in another folder. */
void notes_begin_copy(const char *folder);
void notes_end_copy(void);

/* Valid until the notes change. */
const char *notes_on_one_line(void);
/* Writes them to the trace's folder, if it has one here. */
void notes_save(void);

#endif
