/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The ports that QPs use, each once, however many ranks' notes have it. */
#ifndef RDMA_TRACE_MODEL_FABRIC_H
#define RDMA_TRACE_MODEL_FABRIC_H

#include "counters.h"
#include "join.h"

/* Each attempt of a job has its own, and so have dumps. */
struct fabric_port {
	const struct host_device *device;
	int32_t number;
	GPtrArray *connections;
	/* The most that any recorder or dump counted, or RDMA_ABSENT. */
	int64_t counts[COUNTER_KINDS];
	const struct noted_port *noted;
};

/* Needs the join. */
void fabric_find(struct model *model);
void fabric_port_free(void *port);
/* The sum of all its signs of lost packets. */
int64_t port_losses(const struct fabric_port *port);
/* "port 1 of mlx5_0 on node7", interned. */
const char *port_in_words(const struct fabric_port *port);

#endif
