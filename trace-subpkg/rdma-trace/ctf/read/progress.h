/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A bar on standard error, if that is a terminal and the reading takes a while. */
#ifndef RDMA_TRACE_CTF_READ_PROGRESS_H
#define RDMA_TRACE_CTF_READ_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
	uint64_t done, total;
	int64_t next_draw;
	bool wanted, shown;
};

void progress_begin(struct progress *progress, uint64_t total);
void progress_step(struct progress *progress);
void progress_end(struct progress *progress);

#endif
