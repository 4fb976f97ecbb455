/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_CM_H
#define RDMA_TRACE_MODEL_CM_H

#include "model.h"

void cm_feed(struct model *model, struct process *process, const struct event *event);
void cm_id_free(void *id);

/* The last event of this type that a CM id of the process got for an address, or NULL. */
const struct event *cm_success(const struct model *model, const struct process *process,
			       int32_t type, const char *address);
/* The last connection that it accepted from the address's host, or made to it; or NULL. */
const struct event *cm_link(const struct model *model, const struct process *process, bool passive,
			    const char *address);
/* Of the id on which a connect, accept or reject failed; 0 if it is not known. */
int32_t cm_port_space(const struct model *model, const struct process *process,
		      const struct event *failed);

#endif
