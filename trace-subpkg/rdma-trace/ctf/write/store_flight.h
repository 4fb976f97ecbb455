/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes out a store that is in memory. The store goes on. */
#ifndef RDMA_TRACE_CTF_WRITE_STORE_FLIGHT_H
#define RDMA_TRACE_CTF_WRITE_STORE_FLIGHT_H

#include "store.h"

/* One trace that holds several writes of a store. Where they overlap, they share their files. */
struct flight_trace;

/* The folder is made at the first write. */
struct flight_trace *flight_trace_new(struct store *store, const char *folder);
void flight_trace_free(struct flight_trace *trace);
/* Replaces the write that is in this slot, from 0 to 31. The totals are those of the whole trace. */
void flight_trace_write(struct flight_trace *trace, unsigned int slot, uint64_t now,
			struct store_totals *totals);

#endif
