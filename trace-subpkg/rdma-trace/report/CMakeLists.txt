# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(process_figures.c queue_figures.c report.c tables.c rdma-trace-report.1)
