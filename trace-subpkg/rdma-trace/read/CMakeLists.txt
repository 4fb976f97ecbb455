# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(catalogue.c ctf2.c cursor.c decode.c event.c fields.c file_threads.c files.c
  folders.c index.c inputs.c layout.c lttng_layout.c merge.c metadata.c notes.c packets.c parts.c
  progress.c read.c recording.c ring_layout.c streams.c totals.c)
