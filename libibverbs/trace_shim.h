/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a library with a shim calls. Every symbol is hidden. */
#ifndef RDMA_TRACE_SHIM_H
#define RDMA_TRACE_SHIM_H

#include <stdbool.h>
#include <time.h>

#include <trace_config.h>

#include "trace_abi.h"

/* Unoptimized, gcc keeps an unused function unless it is inline. */
#ifdef __OPTIMIZE__
#define RDMA_TRACE_OUT_OF_LINE __attribute__((cold, noinline, unused))
#else
#define RDMA_TRACE_OUT_OF_LINE inline __attribute__((unused))
#endif

/* Lets the trace library, if there is one, decide whether to trace. */
#if TRACE_HAS_LOADER
RDMA_TRACE_HIDDEN void rdma_trace_start(bool quiet);
RDMA_TRACE_HIDDEN extern struct rdma_trace_shim rdma_trace_shim;

static inline const struct rdma_trace_hooks *rdma_trace_hooks(void)
{
	return __atomic_load_n(&rdma_trace_shim.hooks, __ATOMIC_ACQUIRE);
}
#else
static inline void rdma_trace_start(bool quiet)
{
}
#endif

/* Makes a call, and then passes the rest and its result to a hook. */
#define RDMA_TRACE_CALL(call, hook, ...)                                    \
	({                                                                  \
		const struct rdma_trace_hooks *hooks_ = rdma_trace_hooks(); \
		int64_t begun_ = hooks_ ? hooks_->begin() : 0;              \
		typeof(call) result_ = call;                                \
                                                                            \
		if (hooks_)                                                 \
			hooks_->hook(begun_, __VA_ARGS__, result_);         \
		result_;                                                    \
	})

static inline int64_t rdma_trace_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/*
 * LTTng does not say when a session starts, so behind an open gate a site has
 * to ask. That is 2 instructions with the gate shut and 6 with it open, where
 * the compiler would take 3 and 10.
 */
static inline __attribute__((always_inline)) bool
rdma_trace_site_wanted(const struct rdma_trace_site *site)
{
#if defined(__x86_64__) && defined(__LP64__) && defined(__GCC_ASM_FLAG_OUTPUTS__)
	uintptr_t scratch;
	bool set;

	asm volatile("cmpl $0, %1" : "=@ccnz"(set) : "m"(site->gate.any));
	if (__builtin_expect(!set, 1))
		return false;
	asm volatile("mov %2, %1; mov (%1), %k1; or %3, %w1"
		     : "=@ccnz"(set), "=&r"(scratch)
		     : "m"(site->recording), "m"(site->gate.probes));
	return __builtin_expect(set, 0);
#else
	return __builtin_expect(__atomic_load_n(&site->gate.any, __ATOMIC_RELAXED), 0) &&
	       (site->gate.probes || *__atomic_load_n(&site->recording, __ATOMIC_RELAXED));
#endif
}

static inline void rdma_trace_write(const struct rdma_trace_site *site, const void *record)
{
	void (*write)(const void *record) = __atomic_load_n(&site->write, __ATOMIC_ACQUIRE);

	if (write)
		write(record);
}

#define rdma_trace_wanted(provider, event) rdma_trace_site_wanted(&provider##_##event##_semaphore)

/* Fires an event if it is wanted. The rest initialize its record. */
#define rdma_trace_fire(provider, event, ...)                                \
	do {                                                                 \
		if (rdma_trace_wanted(provider, event))                      \
			provider##_##event##_fire_copy(                      \
				(struct provider##_##event){ __VA_ARGS__ }); \
	} while (0)

/*
 * To wrap one of upstream's functions, its definition becomes NAME_untraced,
 * and a file of ours defines NAME. A patch does that by writing TRACED(NAME),
 * which makes the callers in the same file reach the wrapper. Where there are
 * none, RDMA_TRACE_RENAME() does it from a header, and leaves __func__ alone.
 */
#define RDMA_TRACE_UNTRACED(name) RDMA_TRACE_HIDDEN extern typeof(name) name##_untraced
#define RDMA_TRACE_RENAME(name)                                  \
	_Pragma("GCC diagnostic push");                          \
	_Pragma("GCC diagnostic ignored \"-Wredundant-decls\""); \
	extern typeof(name)(name) asm(#name "_untraced");        \
	_Pragma("GCC diagnostic pop")

#endif
