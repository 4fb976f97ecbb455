/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The traces on the disk. Before libbabeltrace2 decodes anything, folders.c finds
 * them, streams.c surveys their files, parts.c puts each stream's files in order,
 * and inputs.c lays out what the library is given.
 */
#ifndef RDMA_TRACE_CTF_READ_TRACES_H
#define RDMA_TRACE_CTF_READ_TRACES_H

#include <babeltrace2/babeltrace.h>

#include "packets.h"
#include "read.h"
#include "recording.h"

/* One trace. It has several folders if it was rotated or copied, or snapshots were taken. */
struct ctf_trace {
	/* The first folder's. */
	const char *path;
	const struct metadata *metadata;
	GPtrArray *folders;
	struct source *source;
	/* NULL unless `rdma-trace record` made it. */
	struct recording *recording;
	/* Its layout is known, so cursor.c reads it in place of the library. */
	bool direct;
};

struct ctf_folder {
	char *path;
	struct ctf_trace *trace;
	/* Its own, or that of another folder of the trace. */
	const struct metadata *metadata;
	/* Of struct stream_file. */
	GPtrArray *files;
	/* For each turn, the parts that are read then: no two are of one stream. */
	GPtrArray *turns;
	/* libbabeltrace2 must not see it as it is. */
	bool needs_view;
};

/* A packet that the next one, or the end of the file, does not follow. */
struct gap {
	/* Offsets: its own, where what can be trusted of it ends, and the next packet's. */
	uint64_t packet, end, next;
};

struct stream_file {
	char *name, *path;
	struct ctf_folder *folder;
	uint64_t size, packets;
	/* Valid if there are packets. */
	struct packet first, last;
	/* Bytes that belong to no packet, before the last one. */
	uint64_t skipped;
	/* Packets that LTTng's index lists. */
	uint64_t indexed;
	bool wrong_index;
	/* It is cut short, or holds something other than packets. */
	bool damaged;
	/* Of struct gap, in order; NULL unless it is damaged. */
	GArray *gaps;
	/* Where its last packet ends, or was cut off by the file's end or by zeroes. */
	uint64_t readable;
	/* One of its packets does not end where the next begins. */
	bool has_gaps;
	/* Two of its packets begin at the same time. */
	bool has_ties;
	/* Another file that holds all its packets, and is read instead. */
	const struct stream_file *duplicate;
};

/* Files that follow one another in a stream, and that libbabeltrace2 reads as one. */
struct part {
	struct ctf_folder *folder;
	/* Of struct stream_file. Empty if the trace's layout is not known. */
	GPtrArray *files;
	uint64_t packets;
	/* How many of its first packets the part before has too. */
	uint64_t repeated;
	/* What was lost between that part and this one's first packet's end. */
	uint64_t lost_events, lost_packets;
	/* The stream's first packets were dropped or overwritten. */
	bool lacks_start;
	/* NULL if the library refused it. */
	const bt_port_output *port;
	struct part *next;
};

struct trace_set {
	struct trace_totals *totals;
	GPtrArray *traces, *metadata, *recordings, *parts;
	/* The first part of each stream. */
	GPtrArray *streams;
	/* A folder of ours for links, or NULL. */
	char *scratch;
};

/* folders.c. Clear the set even if it fails. */
bool trace_set_find(struct trace_set *set, char *const *paths, struct trace_totals *totals,
		    GError **error);
void trace_set_clear(struct trace_set *set);

/* streams.c. The check names what is damaged or missing, once the duplicates are known. */
void streams_survey(struct ctf_folder *folder, GPtrArray *names, struct trace_totals *totals);
void streams_check(struct ctf_folder *folder, struct trace_totals *totals);
/* Whether the name ends in a number, as every stream file's does. */
bool is_stream_name(const char *name);
/* `rdma-trace record` keeps DEBUG events apart, so that a flood of them loses no others. */
bool holds_only_requests(const char *stream_path);

/* parts.c */
void parts_make(struct trace_set *set, struct ctf_trace *trace);
struct part *part_new(struct trace_set *set, struct ctf_folder *folder);
void part_free(struct part *part);

/* inputs.c. The folder to give libbabeltrace2 for a turn, which lasts as long as the set. */
const char *input_for(struct trace_set *set, struct ctf_folder *folder, guint turn, GError **error);
bool scratch_make(struct trace_set *set, GError **error);

static inline struct stream_file *part_file(const struct part *part, guint index)
{
	return part->files->pdata[index];
}

static inline bool same_stream(const struct stream_file *a, const struct stream_file *b)
{
	return a->first.stream_class == b->first.stream_class &&
	       a->first.stream_instance == b->first.stream_instance;
}

#endif
