# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(json.c prometheus.c queue.c sample.c screen.c segments.c sort.c table.c top.c
  rdma-trace-top.1)
