# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(bundle.c rdma-trace-bundle.1)
