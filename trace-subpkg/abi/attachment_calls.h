/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every system call that a lease (attachment.h) can make a process issue. The tool takes no
 * lease unless the process's seccomp filters let it survive them all.
 */
#ifndef RDMA_TRACE_ABI_ATTACHMENT_CALLS_H
#define RDMA_TRACE_ABI_ATTACHMENT_CALLS_H

#include <fcntl.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "attachment.h"

#define CALL_ARGUMENTS 6
/* An argument that varies. With it a call does nothing, or fails, so that it can be tried. */
#define ANY (-1L)

struct attachment_call {
	const char *name;
	long number;
	/* Whether only LEASE_RING makes it. */
	bool is_for_ring;
	/* How many arguments are given. The others are ANY. */
	int count;
	long arguments[CALL_ARGUMENTS];
};

/* clang-format off */
#define CALL_ROW(ring, name, ...) \
	{ #name, SYS_##name, ring, sizeof((long[]){ __VA_ARGS__ }) / sizeof(long), { __VA_ARGS__ } }
#define EITHER(...) CALL_ROW(false, __VA_ARGS__)
#define RING(...) CALL_ROW(true, __VA_ARGS__)
/* clang-format on */
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS)

static const struct attachment_call attachment_calls[] = {
#ifdef SYS_mmap2
#define MAP(ring, ...) CALL_ROW(ring, mmap2, ANY, ANY, __VA_ARGS__)
#else
#define MAP(ring, ...) CALL_ROW(ring, mmap, ANY, ANY, __VA_ARGS__)
#endif
	/* Memory for counters, and for a thread's copies of requests. */
	MAP(false, READ_WRITE, PRIVATE),
	EITHER(munmap, ANY),
	/* Holding signals, waiting for a lock, and a clock that the vDSO cannot read. */
	EITHER(rt_sigprocmask, ANY),
	EITHER(futex, ANY, FUTEX_WAKE_PRIVATE),
	EITHER(sched_yield, ANY),
	EITHER(ppoll, ANY),
	EITHER(clock_gettime, CLOCK_MONOTONIC),
	/* Speaking to the recorder. */
	RING(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
	RING(connect, ANY),
	RING(sendto, ANY, ANY, ANY, MSG_NOSIGNAL),
#ifdef SYS_poll
	RING(poll, ANY),
#endif
	RING(recvmsg, ANY, ANY, MSG_CMSG_CLOEXEC),
	RING(close, ANY),
	RING(getpid, ANY),
	RING(gettid, ANY),
	RING(prctl, PR_GET_NAME),
	/* Mapping the ring, and unmapping it. */
	RING(lseek, ANY),
	RING(pread64, ANY),
	MAP(true, READ_WRITE, MAP_SHARED),
	MAP(true, READ_WRITE, PRIVATE | MAP_NORESERVE),
	RING(munlock, ANY),
	RING(mremap, ANY),
	RING(madvise, ANY, ANY, MADV_DONTDUMP),
	RING(madvise, ANY, ANY, MADV_WIPEONFORK),
	RING(membarrier, ANY),
	/* Describing the memory, when a verb fails. */
	RING(openat, ANY, ANY, O_RDONLY | O_CLOEXEC),
	RING(read, ANY),
#ifdef SYS_readlink
	RING(readlink, ANY),
#else
	RING(readlinkat, ANY),
#endif
	RING(capget, ANY),
	RING(prlimit64, 0, RLIMIT_MEMLOCK, 0),
	/* Searching its own CQs for errors. */
	RING(process_vm_readv, ANY),
};

#undef MAP
#undef PRIVATE
#undef READ_WRITE
#undef RING
#undef EITHER
#undef CALL_ROW

#endif
