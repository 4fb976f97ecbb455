/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Where packets are lost: what the connections that lose them share, and the good ones lack. */
#ifndef RDMA_TRACE_EXPLAIN_LOCATE_H
#define RDMA_TRACE_EXPLAIN_LOCATE_H

#include "inquiry.h"

/* The facts that a finding with a loss leaves for the place, and for its ports' counters. */
enum {
	FACT_OF_PLACE = MAX_FACTS - 2,
	FACT_OF_COUNTERS
};

/* Of the findings with a new loss, leaves one for each place. It lists the others' processes. */
void locate_losses(struct inquiry *q);

#endif
