/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The judging of one model: its indexes, and what has been found so far. */
#ifndef RDMA_TRACE_INQUIRY_H
#define RDMA_TRACE_INQUIRY_H

#include "finding.h"
#include "model/join.h"
#include "model/tables.h"
#include "model/wait_graph.h"

/* The lists of an inquiry's index, and what each is keyed by. */
enum index {
	/* A process's objects, by id; and the QPs that use a CQ, freed ones too. */
	OBJECTS_OF_PROCESS,
	QPS_OF_CQ,
	/* By the host's index and the kind. */
	OBJECTS_OF_KIND,
	/* By a key, and its host_device or its process's index; in the order of grant_time(). */
	GRANTS_ON_DEVICE,
	GRANTS_OF_PROCESS,
	/* By a process's index: its type 2 windows that may have keys which the trace lacks. */
	WINDOWS_WITH_UNSEEN_KEYS,
	/* The last connections of QPs: all by number, the rest only if they have had no peer or traffic. */
	QPS_WITH_NUMBER,
	UNMATCHED_OF_PROCESS,
	UNREADY_OF_PROCESS,
	UNMATCHED_WITH_PSNS,
	/* UD QPs that have receives posted, and that nobody sends to. */
	IDLE_RECEIVERS_ON_DEVICE,
	IDLE_RECEIVERS_WITH_NUMBER,
	INDEXES
};

struct inquiry {
	struct model *model;
	/* Of struct notes. */
	const GPtrArray *recordings;
	GPtrArray *objects;
	GHashTable *index[INDEXES];
	/* A UD connection to the largest datagram for it, and an SRQ to the number of messages for it. */
	GHashTable *largest_datagrams, *srq_messages;

	/* Everything that was found, and what of it to show. */
	GPtrArray *all, *findings, *advice, *notes;
	/* By the culprit; and a QP to the finding about its refused modify_qp. */
	GHashTable *by_culprit, *refused_qps;
	/* The events that a finding or a note has accounted for. */
	GHashTable *cited;
	/* A connection whose requests hang, to the finding that says why. */
	GHashTable *stuck;
	/* A struct fabric_port to the finding that it is down; and the set of those that lose packets. */
	GHashTable *dead_ports, *lossy_ports;
	/* By a process's index, once checks/stragglers.c has needed them. */
	struct pace *paces;
	/* A search had too many candidates to try them all. */
	bool search_cut;
	bool several_processes, several_hosts;
};

/* Indexes a finished model. */
struct inquiry *inquiry_new(struct model *model, const GPtrArray *recordings);
void inquiry_free(struct inquiry *q);

/* Never NULL. A key is a number or an address; b is 0 where one is enough. */
const GPtrArray *indexed(const struct inquiry *q, enum index index, uint64_t a, uint64_t b);

static inline const GPtrArray *objects_of(const struct inquiry *q, const struct process *process)
{
	return indexed(q, OBJECTS_OF_PROCESS, process->index, 0);
}

static inline uint64_t psn_pair(int64_t first, int64_t second)
{
	return (first & 0xffffff) << 24 | (second & 0xffffff);
}

/* The UD or SRD QP that datagrams go to, or NULL. */
struct connection *datagram_target(const struct inquiry *q, const struct connection *sender,
				   const struct destination *destination);
/* Whether a UD QP is known never to have received anything. */
bool got_no_datagram(const struct connection *receiver);

#endif
