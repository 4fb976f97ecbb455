# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(folder.c helper.c job.c link.c members.c notes.c plan.c record.c recorder.c
  ring_attach.c ring_collector.c ring_flight.c ring_notes.c snapshot.c summary.c
  flight_writes.c rdma-trace-record.1 rdma-trace-snapshot.1)
if (TRACE_HAS_LTTNG)
  rdma_trace_add(attach.c daemon.c flight.c lttng_collector.c lttng_files.c primer.c relay.c
    lttng_flight.c session.c stale.c)
else()
  rdma_trace_add(no_lttng.c)
endif()
target_sources(rdma-trace-core PRIVATE "${TRACE_DIR}/libibverbs/trace_mode.c")
