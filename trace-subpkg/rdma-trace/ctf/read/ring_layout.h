/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Parses the metadata that the ring's recorder writes. */
#ifndef RDMA_TRACE_CTF_READ_RING_LAYOUT_H
#define RDMA_TRACE_CTF_READ_RING_LAYOUT_H

#include "layout.h"

/* The part of the metadata that follows the clock, and comes before the events. */
extern const char ring_stream_class[];

/* text begins with that. NULL unless all of it is as the recorder writes it. */
struct layout *ring_layout_of(const char *text);

#endif
