/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Failed calls that healthy programs make, to learn what a device can do. */
#ifndef RDMA_TRACE_CATALOGUE_PROBES_H
#define RDMA_TRACE_CATALOGUE_PROBES_H

#include "catalogue.h"

enum probe {
	NO_PROBE,
	/* NCCL, UCX and libfabric register descriptor -1: the error tells if dma-bufs work. */
	PROBE_DMABUF,
	/* The driver lacks the call, or one of its options. */
	PROBE_FEATURE,
	/* No query gives the most inline data, so libfabric and UCX try until a QP is refused. */
	PROBE_INLINE,
	/* The same with ENOMEM. That may be a real shortage, so only later events can tell. */
	PROBE_INLINE_OR_SHORTAGE,
	/* A DEVX command that neither makes nor changes a queue. */
	PROBE_FIRMWARE,
	/* A signal interrupted the call, and the program will make it again. */
	PROBE_INTERRUPTED,
};

/* Takes the event's fields of these names. A field that it lacks is RDMA_ABSENT. */
enum probe probe_kind(enum event_id id, int64_t error, int64_t fd, int64_t max_inline_data,
		      int64_t command);

#endif
