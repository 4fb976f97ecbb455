/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The process's side of trace-subpkg/abi/attachment.h. */
#ifndef RDMA_TRACE_ATTACH_H
#define RDMA_TRACE_ATTACH_H

#include "objects.h"

enum wrapper_kind {
	/* They test the back end's switches, and `awake` only if one is on. */
	WRAPPERS_PLAIN,
	/* They test `awake`, and then the switches. */
	WRAPPERS_OPEN,
	/* They test nothing but `awake`. */
	WRAPPERS_DORMANT
};

/* Of the wrappers that are put on now. */
RDMA_TRACE_HIDDEN extern enum wrapper_kind wrapper_kind;

/* Chooses the kind of wrappers, and offers tools the leases that the mode does not already cover. */
void attachment_offer(unsigned int mode, bool has_lttng);
bool attachment_has_ring(void);
/* Whether nobody records. We then make no system call, since no tool has checked seccomp filters. */
bool is_unwatched(void);
void attachment_after_fork(void);

/* Takes the tool's requests, and ends leases that have run out. Keeps errno. */
void attachment_serve(void);

static inline __attribute__((always_inline)) bool is_awake(void)
{
#if defined(__x86_64__) && defined(__GCC_ASM_FLAG_OUTPUTS__)
	bool awake;

	/* The compiler would load it first, which is one instruction more. */
	asm volatile("cmpl $0, %1" : "=@ccnz"(awake) : "m"(live.attachment.awake) : "memory");
	return __builtin_expect(awake, 0);
#else
	return __builtin_expect(__atomic_load_n(&live.attachment.awake, __ATOMIC_RELAXED), 0);
#endif
}

static inline void attachment_poll(void)
{
	if (is_awake())
		attachment_serve();
}

#endif
