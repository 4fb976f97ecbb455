# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(describe.c json.c list.c markdown.c rdma-trace-list.1)
