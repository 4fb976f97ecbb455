/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the CTF traces under some folders, and makes damaged ones readable. */
#ifndef RDMA_TRACE_READ_FOLDERS_H
#define RDMA_TRACE_READ_FOLDERS_H

#include "read.h"

/* The folders of one trace: several if it was rotated, or snapshots were taken. */
struct ctf_trace {
	/* For messages. */
	char *path;
	GPtrArray *folders;
	/* Each stream's number, to the lowest packet number seen; by holds_only_requests(). */
	GHashTable *first_packets[2];
	uint64_t packets;
	bool damaged;
	struct source *source;
};

struct trace_set {
	GPtrArray *traces;
	GHashTable *by_uuid, *visited;
	/* Mended copies, in the order in which to remove them. */
	GSList *scratch;
	struct trace_totals *totals;
};

bool trace_set_find(struct trace_set *set, char *const *paths, struct trace_totals *totals,
		    GError **error);
void trace_set_clear(struct trace_set *set);
/* Whether its oldest packets are gone, as in a snapshot of a full buffer. */
bool ctf_trace_lacks_start(const struct ctf_trace *trace, bool of_requests);
/* `rdma-trace record` keeps DEBUG events apart, so that a flood of them loses no others. */
bool holds_only_requests(const char *stream_path);

#endif
