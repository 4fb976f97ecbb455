/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * RDMA_TRACE_SHIM(sites) defines a library's struct rdma_trace_shim and the ELF
 * note that leads the trace library to it.
 */
#ifndef RDMA_TRACE_NOTE_H
#define RDMA_TRACE_NOTE_H

#include "trace_shim.h"

/* clang-format off */
#if TRACE_HAS_LOADER
#define RDMA_TRACE_SHIM(list) \
	asm(".pushsection .note.rdma-core-trace, \"a\", %note\n" \
	    ".balign 4\n" \
	    ".long 2f - 1f, 4, " RDMA_TRACE_TEXT(RDMA_TRACE_ABI) "\n" \
	    "1: .asciz \"" RDMA_TRACE_NOTE_NAME "\"\n" \
	    "2: .balign 4\n" \
	    ".long rdma_trace_shim - .\n" \
	    ".popsection"); \
	static __attribute__((constructor)) void rdma_trace_shim_ready(void) \
	{ \
		__atomic_store_n(&rdma_trace_shim.ready, 1, __ATOMIC_RELEASE); \
	} \
	__attribute__((used)) struct rdma_trace_shim rdma_trace_shim = { \
		.size = RDMA_TRACE_SIZE, \
		.upstream = RDMA_TRACE_UPSTREAM, \
		.sites = (list), \
	}
#else
#define RDMA_TRACE_SHIM(list) struct rdma_trace_shim
#endif
/* clang-format on */

#define RDMA_TRACE_TEXT(number) RDMA_TRACE_TEXT_(number)
#define RDMA_TRACE_TEXT_(number) #number

#endif
