/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Lines for the user. Their arguments are made safe for a terminal, and a newline is added. */
#ifndef RDMA_TRACE_MESSAGE_H
#define RDMA_TRACE_MESSAGE_H

#include <stdio.h>

#include <glib.h>

void print_safely(FILE *out, const char *prefix, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A complaint names the thing and the cause. Advice gives the next step, in whole sentences. */
#define complain(...) print_safely(stderr, "rdma-trace: ", __VA_ARGS__)
#define advise(...) print_safely(stderr, "", __VA_ARGS__)

#endif
