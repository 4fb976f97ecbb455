# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(check.c flight_writes.c helper.c job.c client.c tracees.c notes.c record.c recorder.c
  settings.c snapshot.c summary.c rdma-trace-record.1 rdma-trace-snapshot.1)
rdma_trace_add(ring/attach.c ring/call_stacks.c ring/collector.c ring/drain.c ring/flight.c
  ring/idle.c ring/memory.c ring/samplers.c ring/timeline.c ring/trigger.c ring/writers.c)
if (TRACE_HAS_LTTNG)
  rdma_trace_add(lttng/attach.c lttng/collector.c lttng/daemon.c lttng/files.c lttng/first_process.c
    lttng/flight.c lttng/relay.c lttng/session.c lttng/stale.c lttng/triggers.c lttng/ctl/buffers.c
    lttng/ctl/ctl.c)
  # liblttng-ctl gives only its headers and its soname to the build.
  file(REAL_PATH "${pkgcfg_lib_TRACE_LTTNG_CTL_lttng-ctl}" lttng_ctl)
  string(REGEX MATCH "liblttng-ctl\\.so\\.[0-9]+" soname "${lttng_ctl}")
  target_compile_definitions(rdma-trace-core PRIVATE LTTNG_CTL_SONAME="${soname}")
  target_include_directories(rdma-trace-core SYSTEM PRIVATE ${TRACE_LTTNG_CTL_INCLUDE_DIRS})
else()
  rdma_trace_add(lttng/absent.c)
endif()
target_sources(rdma-trace-core PRIVATE "${TRACE_DIR}/libibverbs/trace_mode.c")
