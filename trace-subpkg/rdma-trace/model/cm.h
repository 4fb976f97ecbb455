/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_CM_H
#define RDMA_TRACE_MODEL_CM_H

#include <string.h>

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

/* ":7471", or "". */
static inline const char *cm_port_in(const char *address)
{
	return strrchr(address, ':') ?: "";
}

static inline bool cm_is_wildcard(const char *address)
{
	return g_str_has_prefix(address, "0.0.0.0:") || g_str_has_prefix(address, "[::]:");
}

#endif
