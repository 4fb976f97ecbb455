/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The source GID of a path. */
#ifndef RDMA_TRACE_PATH_H
#define RDMA_TRACE_PATH_H

#include "wrap.h"

/* path may be NULL. */
struct source_gid path_source(const struct device *device, struct ibv_context *context,
			      const struct ibv_ah_attr *path);
/* The same without asking the kernel, from the GIDs that the device had when it was opened. */
struct source_gid path_known_source(const struct device *device, const struct ibv_ah_attr *path);

#endif
