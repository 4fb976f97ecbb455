/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A slice for each request, a mark for each message that is polled, and an arrow between them. */
#ifndef RDMA_TRACE_EXPORT_SLICES_H
#define RDMA_TRACE_EXPORT_SLICES_H

#include "spool.h"
#include "document.h"

/* Unless it is `full`, the ranks of a job get no receives, and unsignalled sends last no time. */
struct slices *slices_new(struct document *document, bool full);
/* Each step is given twice: first all to this, and then all to the next. */
void slices_preview(struct slices *slices, const struct step *step);
void slices_add(struct slices *slices, const struct step *step);
/* Frees it. False if the cut had no request or message. */
bool slices_finish(struct slices *slices);

#endif
