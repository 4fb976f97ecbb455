/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_LOAD_H
#define RDMA_TRACE_MODEL_LOAD_H

#include "model.h"
#include "ctf/read/read.h"

/*
 * Reads the traces into the model and finishes it. Complains and returns false on trouble.
 * To have no events is trouble too, unless notes_suffice, which may be NULL, says otherwise.
 */
bool load_traces(char **paths, struct model *model, struct trace_totals *totals,
		 bool (*notes_suffice)(const GPtrArray *notes));

#endif
