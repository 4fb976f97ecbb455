# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(direct.c direct_errors.c efa.c efa_queues.c layouts.c mlx5.c mlx5_queues.c provider.c
  queue_events.c queues.c rxe.c rxe_queues.c samples.c)
