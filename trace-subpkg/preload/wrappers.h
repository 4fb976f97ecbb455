/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included before all else in the files that define wrappers, the shim's own among them. */
#ifndef RDMA_TRACE_PRELOAD_WRAPPERS_H
#define RDMA_TRACE_PRELOAD_WRAPPERS_H

#include "preload.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALL(library, result, name, parameters, arguments) \
	result name parameters asm(#name "_traced");
#include "calls.h"
/* NOLINTEND(bugprone-macro-parentheses) */

#define umad_get_mad helpers.get_mad
#define umad_get_mad_addr helpers.get_mad_addr
#define umad_status helpers.status

#endif
