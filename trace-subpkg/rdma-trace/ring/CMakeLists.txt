# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(drain.c idle.c memory.c metadata.c payload.c state.c store.c stream.c timeline.c
  store_flight.c trigger.c writers.c)
