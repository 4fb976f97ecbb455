/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Lines for the user. Their arguments are made safe for a terminal, and a newline is added. */
#ifndef RDMA_TRACE_MESSAGE_H
#define RDMA_TRACE_MESSAGE_H

#include <stdio.h>

#include <glib.h>

void say(FILE *out, const char *prefix, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A complaint names the thing and the cause. Advice gives the next step, in whole sentences. */
#define complain(...) say(stderr, "rdma-trace: ", __VA_ARGS__)
#define advise(...) say(stderr, "", __VA_ARGS__)
#define print_line(...) say(stdout, "", __VA_ARGS__)

#endif
