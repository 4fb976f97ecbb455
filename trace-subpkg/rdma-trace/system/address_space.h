/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a process's limit on address space (ulimit -v) can spare. */
#ifndef RDMA_TRACE_ADDRESS_SPACE_H
#define RDMA_TRACE_ADDRESS_SPACE_H

#include <stdint.h>
#include <sys/types.h>

/* The bytes that tracing may map in it: 0 for none, UINT64_MAX if it has no limit. */
uint64_t address_space_room(pid_t pid);

#endif
