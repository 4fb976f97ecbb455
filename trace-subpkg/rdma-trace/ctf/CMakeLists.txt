# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(read/ctf2.c read/cursor.c read/decode.c read/file_threads.c read/files.c
  read/folders.c read/index.c read/inputs.c read/layout.c read/lttng_layout.c read/merge.c
  read/metadata.c read/packets.c read/parts.c read/progress.c read/read.c
  read/recording.c read/ring_layout.c read/streams.c read/totals.c)
rdma_trace_add(notes.c write/event_files.c write/folder.c write/metadata.c write/notes.c
  write/short_forms.c write/state.c write/store.c write/store_flight.c write/stream.c)
