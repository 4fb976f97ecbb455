# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(attempts.c backlog.c cm.c completions.c counters.c direct.c dumps.c fabric.c frames.c
  lifetime.c listeners.c jobs.c join.c settings.c
  latency.c lifecycles.c load.c mads.c memory.c model.c notify.c objects.c offsets.c on_demand.c
  pathless.c pids.c processes.c progress.c providers.c qps.c queue.c runs.c samples.c tables.c
  threads.c buffers.c pieces.c traffic.c wait_graph.c)
