/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Every catalogue. See libibverbs/trace_catalogue.h for the language. */
#include <libibumad/events.h>
#include <librdmacm/events.h>
#include <providers/efa/events.h>
#include <providers/hns/events.h>
#include <providers/mlx5/events.h>
#include <providers/rxe/events.h>
#include <trace-subpkg/events/verbs.h>
