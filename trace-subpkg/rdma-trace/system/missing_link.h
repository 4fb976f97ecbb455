/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What stands between a program and the machine's RDMA devices. */
#ifndef RDMA_TRACE_MISSING_LINK_H
#define RDMA_TRACE_MISSING_LINK_H

/*
 * NULL if a device can be opened. Otherwise "driver", "module", "node", "permission" or
 * "provider", and *name, which the caller frees, is the device or the node that lacks it.
 * `library` is the libibverbs to ask for providers, or NULL to leave them out.
 */
const char *missing_link(const char *library, char **name);

#endif
