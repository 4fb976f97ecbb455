# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(aliases.c copy.c redact.c rdma-trace-redact.1)
