/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched provider. */
#ifndef RXE_TRACE_SITES_H
#define RXE_TRACE_SITES_H

#define RDMA_CATALOGUE "providers/rxe/events.h"
#include <providers/trace_site.h>

#endif
