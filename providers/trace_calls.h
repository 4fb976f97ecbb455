/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * For each row of the file that RDMA_TRACE_CALLS names: in upstream's source the function becomes
 * NAME_untraced, and in ours, which defines RDMA_TRACE_WRAPPERS, that name is declared.
 */
#include <libibverbs/trace_shim.h>

#if TRACE_HAS_LOADER
#ifdef RDMA_TRACE_WRAPPERS
#define CALL(library, result, name, ...) RDMA_TRACE_UNTRACED(name);
#else
#define CALL(library, result, name, ...) RDMA_TRACE_RENAME(name);
#endif
#include RDMA_TRACE_CALLS
#undef CALL
#endif
