/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Lines on standard error. A message names the thing and the cause, and advice
 * gives the next step. Both make their arguments safe for a terminal.
 */
#ifndef RDMA_TRACE_MESSAGE_H
#define RDMA_TRACE_MESSAGE_H

#include <glib.h>

/* "rdma-trace: TEXT" */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* "TEXT", a whole sentence. */
void advise(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
