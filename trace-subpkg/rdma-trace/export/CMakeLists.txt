# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(counters.c cut.c document.c export.c marks.c slices.c spool.c rdma-trace-export.1)
