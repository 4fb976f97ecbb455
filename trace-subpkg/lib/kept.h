/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The last failed control calls and asynchronous events, for a tool that looks later. */
#ifndef RDMA_TRACE_KEPT_H
#define RDMA_TRACE_KEPT_H

#include "ring/events.h"

void kept_prepare(void);
/* In a forked child: they were its parent's. */
void kept_forget(void);
/* Returns the enum kept_list for the event of this name, or -1. */
int kept_list_of(const char *name);
/* Keeps errno, and is safe in a signal handler. */
void keep_event(int list, const struct ring_event_writer *type, const void *record);

#endif
