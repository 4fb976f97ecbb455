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
#ifndef RDMA_TRACE_ABI_ATTACHMENT_H
#define RDMA_TRACE_ABI_ATTACHMENT_H

#include <stdint.h>
#include <time.h>

/* While this file exists in its root or in the process's, the tool does not attach. */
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
	LEASE_END,
	/* The same with no system call, since the process has forbidden itself one. */
	LEASE_ABANDON
};

enum lease_state {
	LEASE_FREE,
	LEASE_HELD,
	/* It did not get the ring. */
	LEASE_FAILED
};

struct lease {
	/* Written by the tool, and cleared by the process. */
	uint8_t request;
	/* Written by the process. A lease is not offered if its mode already records, or counts. */
	uint8_t offered, state;
	/* How often it ran out. It wraps. */
	uint8_t lapses;
	/* The tool's: it changes while a tool holds the lease, so that a second can tell. */
	uint32_t heartbeat;
	/* The tool's, by lease_clock(). An old request begins nothing: its checks are out of date. */
	uint32_t asked_at;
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

/* What the recorder sends with the ring's descriptor. */
struct ring_grant {
	uint8_t key[ATTACH_KEY_SIZE];
	/* The most address space that the process may use for the ring, or 0 for no limit. */
	uint64_t room;
};

/* Seconds, which wrap, of the clock that no time namespace shifts. */
static inline uint32_t lease_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	return (uint32_t)now.tv_sec;
}

#endif
