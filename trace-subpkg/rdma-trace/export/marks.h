/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What `explain` finds, at the event that it blames. */
#ifndef RDMA_TRACE_EXPORT_MARKS_H
#define RDMA_TRACE_EXPORT_MARKS_H

#include "document.h"

void marks_draw(struct document *document, struct model *model, const GPtrArray *recordings);

#endif
