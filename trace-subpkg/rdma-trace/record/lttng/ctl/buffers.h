/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How much of /dev/shm a recording takes. LTTng keeps a buffer per channel and CPU. */
#ifndef RDMA_TRACE_BUFFERS_H
#define RDMA_TRACE_BUFFERS_H

#include "system/disk.h"
#include "system/fault.h"

#define BUFFER_MIN (64 * KIB)
#define BUFFER_MAX GIB
/* Half a second at a million events a second. */
#define BUFFER_DEFAULT (32 * MIB)
#define BUFFER_DEFAULT_FLIGHT (4 * MIB)

#define FIX_SHM \
	"Make room there, or enlarge it: `mount -o remount,size=1G /dev/shm`, or a container's --shm-size."

/* Bytes per CPU, in powers of two. */
struct buffers {
	uint64_t requests, objects;
	/* For the state dumps of a flight recording, or 0. */
	uint64_t state;
};

/*
 * wanted is the size for requests, a power of two. If it is 0, the buffers get what the
 * machine can spare for one of so many recordings.
 */
bool buffers_choose(struct buffers *buffers, uint64_t wanted, bool flight, uint64_t recordings,
		    struct fault *fault);
uint64_t buffers_total(const struct buffers *buffers);

#endif
