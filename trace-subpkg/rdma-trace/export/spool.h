/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Ranks, peers and clock offsets are known only once all is read. Until then the
 * requests wait in a temporary file, so that memory does not grow with the trace.
 */
#ifndef RDMA_TRACE_EXPORT_SPOOL_H
#define RDMA_TRACE_EXPORT_SPOOL_H

#include <stdio.h>

#include "model/model.h"

enum step_kind {
	STEP_POSTED,
	STEP_ENDED,
	STEP_RECEIVED,
};

/* One call of the model's watcher. Its pointers last as long as the model. */
struct step {
	const struct queue *queue;
	/* NULL for a request to an SRQ or WQ. */
	const struct connection *connection;
	/* The time of the post, and of this step. */
	int64_t posted, time;
	/* As in struct request. */
	uint64_t wr_id, ordinal;
	int64_t length;
	int32_t opcode;
	/* Absent if no completion was seen. */
	int32_t status;
	enum step_kind kind;
	bool signalled;
};

struct spool {
	FILE *file;
	uint64_t steps;
	/* The errno of the first failure. */
	int error;
};

/* This and spool_is_sound() complain of a failure. */
bool spool_open(struct spool *spool);
struct watcher spool_watcher(struct spool *spool);
void spool_rewind(struct spool *spool);
/* False at the end, or on a failure, which only spool_is_sound() tells. */
bool spool_next(struct spool *spool, struct step *step);
bool spool_is_sound(const struct spool *spool);
void spool_close(struct spool *spool);

static inline bool step_is_matched(const struct step *step)
{
	return backlog_knows_end(&step->queue->backlog, step->posted);
}

/* An unsignalled request that succeeds has no completion of its own. */
static inline bool step_is_timed(const struct step *step)
{
	return (step->signalled || step->status > IBV_WC_SUCCESS) && step_is_matched(step);
}

static inline const struct process *step_process(const struct step *step)
{
	return step->queue->owner->process;
}

#endif
