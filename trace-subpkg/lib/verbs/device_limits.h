/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_DEVICE_LIMITS_H
#define RDMA_TRACE_DEVICE_LIMITS_H

#include "wrap.h"

/* Fills in the limits of a device that was opened. attr is NULL if it gave none. */
void describe_limits(struct rdma_core_verbs_open_device *e, const struct ibv_context *context,
		     const struct ibv_device_attr *attr);

#endif
