/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What rdma-trace dump saw from outside a process. */
#ifndef RDMA_TRACE_MODEL_DUMPS_H
#define RDMA_TRACE_MODEL_DUMPS_H

#include "model.h"

#define DUMPED(event, name) RECORD(event, dump_##name)

struct dump {
	/* Its rdma_core_dump:process, once that has come. */
	const struct event *event;
	/* Of events: the last failed calls and async events. */
	GPtrArray *past;
	/* The kernel's QPs, by their number and interned device. */
	GHashTable *kernel_qps;
	/* Between the looks something left a queue, it changed an object, or a wait ended. */
	bool moved;
	/* Completions lay in a CQ at both looks; and the first CQ in which messages did, or NULL. */
	bool has_completions;
	const struct cq *unpolled;
	/* Some of its queues could not be read. */
	bool lacks_queues, has_kernel_objects;

	/* Of struct dumped_thread; and the one that stands for the process, or NULL. */
	GPtrArray *threads;
	const struct dumped_thread *lead;
	bool has_all_threads;
	/* What any of their stacks show. */
	bool uses_gpu, uses_messaging, has_poller, was_seen_waiting;
	struct dumped_job *job;
};

/* Takes the qp_state of a rdma_core_dump:kernel_qp, which is the constant's name. */
static inline bool is_error_state(const char *qp_state)
{
	return !g_strcmp0(qp_state, "IBV_QPS_ERR");
}

static inline bool dump_is_stopped(const struct process *process)
{
	return g_ascii_toupper(*TEXT(process->dump->event, state)) == 'T';
}

static inline bool is_core(const struct dump *dump)
{
	return NUMBER(dump->event, signal) >= 0;
}

static inline int64_t first_look(const struct process *process)
{
	const struct event *look = process->dump->event;

	return look->time - MAX(NUMBER(look, pause_ns), 0);
}

/* True if the event is of no use to the rest of the model. */
bool dumps_feed(struct model *model, const struct event *event);
/* The kernel's rdma_core_dump:kernel_qp for a QP if it is in the error state, or NULL. */
const struct event *kernel_error(const struct qp *qp);
/* That for any QP, or NULL. */
const struct event *kernel_qp(const struct qp *qp);
/* How many packets the peer lacks, by the kernel's PSNs; RDMA_ABSENT if they do not tell. */
int64_t packets_missing(const struct connection *sender);
/* Its queues, if sends were in them at both looks and none finished. Otherwise NULL. */
const struct rdma_core_dump_qp_queues *stuck_sends(const struct connection *sender);

#endif
