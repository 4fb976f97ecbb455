# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(capture.c core.c filter.c filter_read.c kernel.c lease.c netlink.c objects.c proc.c
  process_list.c public.c public_events.c search.c seccomp.c shared_memory.c stop.c target.c threads.c
  ../../abi/describe.c ../../abi/direct_completions.c ../../abi/direct_requests.c
  ../../abi/live_layout.c)
