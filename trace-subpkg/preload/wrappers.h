/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included before all else in the files that define wrappers, the shim's own among them. */
#ifndef RDMA_TRACE_PRELOAD_WRAPPERS_H
#define RDMA_TRACE_PRELOAD_WRAPPERS_H

/* Before the headers, whose inline functions use some of these names. */
#define PRAGMA(words) _Pragma(#words)
#define CALL(library, result, name, parameters, arguments) \
	PRAGMA(redefine_extname name name##_traced)
#include "calls.h"

#include <libibverbs/trace_shim.h>

#include "preload.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALL(library, result, name, parameters, arguments) result name parameters;
#include "calls.h"
/* NOLINTEND(bugprone-macro-parentheses) */

#define LATEST_SYMVER_FUNC(name, tag, version, result, ...) result name(__VA_ARGS__)
#define ibv_reg_mr_iova2_untraced register_once
#define umad_get_mad helpers.get_mad
#define umad_get_mad_addr helpers.get_mad_addr
#define umad_status helpers.status

#endif
