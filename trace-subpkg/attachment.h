/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * How a tool switches tracing on in a running process: a block in that
 * process's struct live_root, which the tool writes through /proc/PID/mem.
 *
 * The tool writes `key` and `recorder`, then a lease's `request`, then `awake`.
 * Only the last two must be atomic, so each is changed by writing one byte. The
 * program's next verb takes the request. A lease that is not renewed ends.
 * Every member has the same size on every ABI.
 */
#ifndef RDMA_TRACE_ATTACHMENT_H
#define RDMA_TRACE_ATTACHMENT_H

#include <stdint.h>

/* While this file exists, neither the tool nor the library attaches. */
#define NO_ATTACH_FILE "/etc/rdma-core-trace/no-attach"

#define LEASE_MS 3000
#define ATTACH_KEY_SIZE 16

enum lease_kind {
	LEASE_RING,
	LEASE_COUNTERS,
	LEASE_KINDS
};

enum lease_request {
	LEASE_NOTHING,
	LEASE_RENEW,
	LEASE_END
};

enum lease_state {
	LEASE_FREE,
	LEASE_HELD,
	/* NO_ATTACH_FILE exists in the process's root. */
	LEASE_FORBIDDEN,
	/* It did not get the ring. */
	LEASE_FAILED
};

struct lease {
	/* Written by the tool, and cleared by the process. */
	uint8_t request;
	/* These are the process's. It is not offered while something else does the job. */
	uint8_t offered, state;
	/* How often it ran out. It wraps. */
	uint8_t lapses;
	/* The tool's: it changes while a tool holds the lease, so that a second can tell. */
	uint32_t heartbeat;
};

struct attachment {
	/* While it is 0, a wrapper only jumps to the real function. */
	int32_t awake;
	struct lease leases[LEASE_KINDS];
	/* The recorder sends it with the ring, since anyone can take a dead recorder's address. */
	uint8_t key[ATTACH_KEY_SIZE];
	/* An abstract socket in the process's network namespace, with '@' for its first byte. */
	char recorder[64];
};

#endif
