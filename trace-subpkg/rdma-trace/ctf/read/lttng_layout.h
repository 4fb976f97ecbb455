/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Parses the metadata of LTTng 2.13, from a little-endian 64-bit machine that aligns no field. */
#ifndef RDMA_TRACE_CTF_READ_LTTNG_LAYOUT_H
#define RDMA_TRACE_CTF_READ_LTTNG_LAYOUT_H

#include "layout.h"

/* text begins after the clock. NULL unless all of it is of the kind that rdma-core's events make. */
struct layout *lttng_layout_of(const char *text);

#endif
