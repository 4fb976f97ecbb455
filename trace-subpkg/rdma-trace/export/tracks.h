/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What is drawn in the timeline. */
#ifndef RDMA_TRACE_EXPORT_TRACKS_H
#define RDMA_TRACE_EXPORT_TRACKS_H

#include "document.h"
#include "output/output.h"
#include "spool.h"

/* counters.c. Each process's queue depth and throughput, in intervals of one length. */
struct counters *counters_new(struct document *document);
void counters_add(struct counters *counters, const struct step *step);
/* Frees it. */
void counters_finish(struct counters *counters);

/* slices.c. A slice for each request, a mark for each polled message, and an arrow between them. */
/* Unless it is `full`, the ranks of a job get no receives, and unsignalled sends last no time. */
struct slices *slices_new(struct document *document, bool full);
/* Each step is given twice: first all to this, and then all to the next. */
void slices_preview(struct slices *slices, const struct step *step);
void slices_add(struct slices *slices, const struct step *step);
/* Frees it. False if the cut had no request or message. */
bool slices_finish(struct slices *slices);

/* marks.c. A diagnosis, at the event that it blames. */
void marks_draw(void *document, const struct diagnosis *diagnosis);

/* The checks. main() sets this, so export does not depend on them. */
extern diagnose_fn *export_diagnose;

#endif
