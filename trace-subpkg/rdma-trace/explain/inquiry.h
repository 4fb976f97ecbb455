/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The judging of one model: what every family of diagnoses reads and adds to. */
#ifndef RDMA_TRACE_EXPLAIN_INQUIRY_H
#define RDMA_TRACE_EXPLAIN_INQUIRY_H

#include "model/join.h"

enum cause {
	PEER_QP_MISSING,
	GID_UNREACHABLE,
	MISSING_GRH,
	BAD_QP_TRANSITION,
	MTU_MISMATCH,
	PSN_MISMATCH,
	RECEIVER_NOT_READY,
	RECEIVE_TOO_SMALL,
	LOCAL_RANGE,
	REMOTE_RANGE,
	STALE_KEY,
	ACCESS_FLAGS,
	WRONG_PD,
	MEMLOCK_LIMIT,
	SEND_QUEUE_FULL,
	CQ_OVERRUN,
	UNACKED_EVENTS,
	RESOURCE_BUSY,
	CM_REJECTED,
	UNEXPLAINED,
	CAUSES
};

extern const char *const cause_names[CAUSES];

/* Hosts share no clock, so the root cause is put first by its kind, and only then by time. */
enum rank {
	RANK_FAULT,
	RANK_FAILED_CALL,
	/* What another fault often leads to. */
	RANK_SEQUEL,
	RANK_UNKNOWN,
	RANK_TEARDOWN,
};

struct finding {
	enum cause cause;
	enum rank rank;
	/* The event at fault. There is one finding for each. */
	const struct event *culprit;
	struct process *process;
	const char *summary, *fix;
	/* What the program saw, or NULL. */
	const char *symptom;
	GPtrArray *evidence;
	/* It is left out if that process has a fault of its own, which would explain it. */
	const struct process *follows;
};

struct inquiry {
	struct model *model;
	GPtrArray *objects, *notes;
	/* Every finding, and those of them to show. */
	GPtrArray *all, *findings;
	/* By the culprit; and a QP's id to the finding about its refused modify_qp. */
	GHashTable *by_culprit, *refused_qps;
	/* A connection whose requests hang, to the finding that says why. */
	GHashTable *stuck;
	/* A memory key to a GPtrArray of the grants that have it. */
	GHashTable *grants;
	GStringChunk *strings;
	uint64_t searched;
	bool several_processes, several_hosts;
};

/* Judges a finished model. The findings come root cause first. */
struct inquiry *inquire(struct model *model);
void inquiry_free(struct inquiry *q);

/* A string that lives as long as the inquiry. */
const char *say(struct inquiry *q, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* How many QPs a search through all of them may visit: all, or none once many have been made. */
guint qps_to_search(struct inquiry *q);
/* Something worth knowing that is no failure. */
void add_note(struct inquiry *q, const char *text);
/* summary starts in lower case and has no full stop. */
struct finding *add_finding(struct inquiry *q, enum cause cause, const struct event *culprit,
			    const char *summary, const char *fix);
/* Adds evidence. An event that is NULL, or there already, is passed over. */
#define cite(finding, ...)                                            \
	cite_events(finding, (const struct event *[]){ __VA_ARGS__ }, \
		    G_N_ELEMENTS(((const struct event *[]){ __VA_ARGS__ })))
struct finding *cite_events(struct finding *finding, const struct event **events, size_t count);

#endif
