# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(buffers.c devices.c fault.c links.c process.c)
