/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Asking the kernel about this process's memory. That goes by the calling thread, since the
 * process's id has no memory once its first thread has ended.
 */
#ifndef RDMA_TRACE_OWN_MEMORY_H
#define RDMA_TRACE_OWN_MEMORY_H

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define OWN_PROC "/proc/thread-self"

/* The kernel copies, so it cannot fault. Returns 0, or an errno. */
static inline int copy_safely(void *to, uintptr_t from, size_t size)
{
	struct iovec here = { to, size }, there = { (void *)from, size };
	long copied = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &here, 1L, &there, 1L, 0L);

	if (copied < 0)
		return errno;
	return (size_t)copied == size ? 0 : EFAULT;
}

#endif
