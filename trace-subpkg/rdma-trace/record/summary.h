/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The last lines that `record` prints: what it got, and what to do next. */
#ifndef RDMA_TRACE_SUMMARY_H
#define RDMA_TRACE_SUMMARY_H

#include "ctf/notes.h"
#include "settings.h"

/* notes is NULL if the recorder did not get to the end. */
void summarize(const struct settings *settings, const struct notes *notes);

#endif
