# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(attached.c json.c prometheus.c queue.c sample.c sampler.c screen.c segments.c snapshot.c
  sort.c table.c textfile.c top.c rdma-trace-top.1)
