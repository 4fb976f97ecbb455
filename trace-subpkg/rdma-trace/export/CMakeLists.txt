# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(cut.c export.c rdma-trace-export.1)
