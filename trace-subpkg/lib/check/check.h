/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * `record --check`. It listens to the events that the wrappers fire anyway, and has entries of its
 * own for the rest, so without it no wrapper has anything to test. It only reports what it sees:
 * rdma-trace judges that.
 */
#ifndef RDMA_TRACE_CHECK_H
#define RDMA_TRACE_CHECK_H

#include <time.h>

#include <libibverbs/trace_abi.h>
#include <libibverbs/trace_shim.h>
#include <trace-subpkg/backend.h>

/* What is often written has a cache line to itself. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct check_state {
	bool is_on;
	/* How many times pages have been lost. */
	uint32_t losses;
	/* How many receives and reads have completed. Any of them may be a peer's answer. */
	uint64_t arrivals __attribute__((aligned(64)));
};

RDMA_TRACE_HIDDEN extern struct check_state check_state;

static inline bool is_checking(void)
{
	return __atomic_load_n(&check_state.is_on, __ATOMIC_RELAXED);
}

/* Nanoseconds, in steps of up to 10 ms. */
static inline int64_t coarse_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

struct moment {
	int64_t time;
	uint32_t losses;
};

static inline struct moment check_moment(void)
{
	return (struct moment){ coarse_now(),
				__atomic_load_n(&check_state.losses, __ATOMIC_RELAXED) };
}

/*
 * A post's event comes after the call. By then the request may be done, and its memory rightly
 * given up. So the wrappers note the moment before. Only a remote access needs the time.
 */
extern __thread struct moment post_start __attribute__((tls_model("initial-exec")));

static inline void check_before_post(bool may_be_remote)
{
	post_start = (struct moment){ may_be_remote ? rdma_trace_now() : 0,
				      __atomic_load_n(&check_state.losses, __ATOMIC_RELAXED) };
}

/* Switches it on, if the recorder asks for that. */
void check_prepare(void);
/* Puts the checks behind the event's write, if they need it. With the objects locked. */
void check_tap(struct backend_event *event);
/* The CQ was empty at some time after that moment. Keeps errno. */
void check_empty_poll(int64_t cq, struct moment before);
/* A child has none of its parent's objects. */
void check_after_fork(void);
/* For good: after a gap in the events, what is known of the queues is wrong. */
void check_stop(void);

#endif
