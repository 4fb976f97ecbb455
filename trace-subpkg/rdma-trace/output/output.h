/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What report, explain and export share: printing text and JSON. */
#ifndef RDMA_TRACE_OUTPUT_OUTPUT_H
#define RDMA_TRACE_OUTPUT_OUTPUT_H

#include "message.h"
#include "model/model.h"
#include "ctf/read/read.h"
#include "text.h"

/* Each rank of a job may have the same warning. */
#define JOB_WARNINGS 4

/* A finding or a piece of advice, as a command other than explain shows it. */
struct diagnosis {
	const char *cause, *summary, *fix;
	const struct process *process;
	/* Of the event at fault. */
	int64_t time;
};

/* Judges a finished model, and calls show() for each diagnosis that blames a process. */
typedef void diagnose_fn(struct model *model, void (*show)(void *data, const struct diagnosis *),
			 void *data);

/* What was lost or could not be read, as lines on standard output or as keys. */
void print_losses(const struct trace_totals *totals, unsigned int most_warnings);
void add_losses(struct json_object *object, const struct trace_totals *totals);

#define print_line(...) print_safely(stdout, "", __VA_ARGS__)

void put(struct json_object *object, const char *key, struct json_object *value);
/* Adds "host", "pid" and "rank", which are null if there is no process. */
void put_process(struct json_object *object, const struct process *process);
/* An array of such objects. processes may be NULL. */
struct json_object *processes_json(const GPtrArray *processes);
/* A string such as "0x3a1": JSON's numbers lose the low bits of large ones. */
struct json_object *hex_json(uint64_t value);
struct json_object *texts_json(const GPtrArray *texts);

#endif
