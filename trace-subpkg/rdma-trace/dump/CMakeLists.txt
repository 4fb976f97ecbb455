# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(dump.c event_files.c kernel_views.c look.c overview.c save.c stacks.c rdma-trace-dump.1)
