# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(catalogue.c decode.c event.c folders.c merge.c notes.c packets.c progress.c read.c)
