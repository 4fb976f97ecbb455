# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(agreement.c calls.c clocks.c cm.c connections.c datagrams.c explain.c inquiry.c
  memory.c paths.c peers.c queues.c receives.c registration.c teardown.c transitions.c
  unexplained.c words.c rdma-trace-explain.1)
