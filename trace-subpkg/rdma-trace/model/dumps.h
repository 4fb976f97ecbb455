/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What rdma-trace dump saw from outside a process. */
#ifndef RDMA_TRACE_MODEL_DUMPS_H
#define RDMA_TRACE_MODEL_DUMPS_H

#include "model.h"

#define DUMPED(event, name) RECORD(event, dump_##name)

struct dump {
	/* Its rdma_core_dump:process, once that has come. */
	const struct event *event;
	/* Of events: the last failed calls and async events; and the kernel's QPs in error. */
	GPtrArray *past, *failed_qps;
	/* Something left one of its queues, or it changed an object, between the looks. */
	bool moved;
	/* Completions lay in a CQ at both looks; and the first CQ in which messages did, or NULL. */
	bool has_completions;
	const struct cq *unpolled;
};

/* Takes the qp_state of a rdma_core_dump:kernel_qp, which is the constant's name. */
static inline bool is_error_state(const char *qp_state)
{
	return !g_strcmp0(qp_state, "IBV_QPS_ERR");
}

/* True if the event is of no use to the rest of the model. */
bool dumps_feed(struct model *model, const struct event *event);
/* The kernel's rdma_core_dump:kernel_qp for a QP if it is in the error state, or NULL. */
const struct event *kernel_error(const struct qp *qp);
/* Its queues, if sends were in them at both looks and none finished. Otherwise NULL. */
const struct rdma_core_dump_qp_queues *stuck_sends(const struct connection *sender);

#endif
