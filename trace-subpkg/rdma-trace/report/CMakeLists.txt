# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(baseline.c hosts.c
  jobs.c process_figures.c queue_figures.c report.c tables.c traffic.c
  rdma-trace-report.1)
