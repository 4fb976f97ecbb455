# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(calls.c catalogue.c event.c fields.c payload.c probes.c select.c)
