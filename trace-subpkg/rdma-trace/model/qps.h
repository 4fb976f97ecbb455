/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_QPS_H
#define RDMA_TRACE_MODEL_QPS_H

#include "model.h"

struct qp *qp_named(struct model *model, const struct event *event, int64_t id, uint32_t number);
/* For an event without the QP's id. Give its CQ or its device's name. */
struct qp *qp_numbered(struct model *model, const struct event *event, uint32_t number,
		       const struct cq *cq, const char *device);
void qp_describe(struct model *model, struct qp *qp, const struct event *event);
void qp_modify(struct model *model, const struct event *event);
void qp_release(struct model *model, struct qp *qp);
void qp_clear(struct qp *qp);
void qp_count(uint64_t **slots, unsigned int count, int32_t value);
void connection_note_unfinished(struct model *model, struct connection *connection,
				enum direction direction, const struct request *request);
void requests_append(GArray **requests, const struct request *request);

#endif
