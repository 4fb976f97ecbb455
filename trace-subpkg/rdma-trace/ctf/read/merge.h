/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Merges each host's streams by time. libbabeltrace2's own muxer would do, but it ends
 * all streams at the first error in one, and orders by a clock that can be set.
 */
#ifndef RDMA_TRACE_CTF_READ_MERGE_H
#define RDMA_TRACE_CTF_READ_MERGE_H

#include "decode.h"
#include "file_threads.h"
#include "progress.h"
#include "cursor.h"

struct stream {
	struct ctf_trace *trace;
	/* The part that is being read, and how many of its packets are done. */
	struct part *part;
	uint64_t packets;
	/* Has the part's file open, or is NULL for the reader's own thread. */
	struct file_thread *thread;
	bt_message_iterator *iterator;
	struct decoder *decoder;
	/* In place of those, for a trace that is read directly. */
	struct cursor cursor;
	bool only_requests;
	/* Its losses say where events are missing, but not how many. */
	bool only_marks;
	/* Messages not yet handled, and the time of the first. */
	bt_message_array_const batch;
	uint64_t left;
	int64_t time;
	/* The part has ended, and why, if badly. */
	bool has_ended;
	char *error;
	/* The rest of this packet follows zeroes, and is left out. */
	bool is_spoilt;
	/* The host's time at cycle 0, and the clock if a cycle is not a nanosecond. */
	int64_t origin;
	const bt_clock_class *odd_clock;
};

struct merge {
	/* Of struct stream. */
	GArray *streams;
	/* The sink, and each part that is connected to it to the number of its port, plus one. */
	bt_self_component_sink *sink;
	GHashTable *ports;
	const struct trace_consumer *consumer;
	struct trace_totals *totals;
	/* A stream's class to its decoder, and a clock's UUID to its host. */
	GHashTable *decoders, *clocks;
	struct progress progress;
	GError *error;
};

/* Reads every stream to its end, or until it sets merge->error. */
void merge_streams(struct merge *merge);
/* Takes the thread's error from libbabeltrace2, and returns its first cause. */
char *take_library_error(void);

#endif
