/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The recorder's life, from making the session to cleaning up. See front.h. */
#ifndef RDMA_TRACE_RECORDER_H
#define RDMA_TRACE_RECORDER_H

#include "settings.h"

void recorder_run(const struct settings *settings);

/* For the collectors. Runs the main loop for at most ms. */
void recorder_serve_while(bool (*goes_on)(void), int ms);
/* Tells the user. */
void recorder_flight_written(const char *cause);

#endif
