/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_DESTRUCTORS_H
#define RDMA_TRACE_DESTRUCTORS_H

#include <stdbool.h>

/* Keeps exit() from running this module's destructors, and perhaps LTTng's. */
void skip_destructors(bool of_lttng_too);

#endif
