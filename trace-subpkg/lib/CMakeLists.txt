# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(rdma-core-trace SHARED
  ../abi/describe.c
  ../abi/direct_completions.c
  ../abi/direct_requests.c
  ../abi/live_layout.c
  ../abi/note.c
  attach.c
  bind.c
  kept.c
  lock.c
  map.c
  objects.c
  recorder.c
  routing.c
  signals.c pool.c
  start.c
  check/arrivals.c
  check/digest.c
  check/losses.c
  check/places.c
  check/queues.c
  check/reading.c
  check/regions.c
  check/requests.c
  check/state.c
  check/tap.c
  counters/count.c
  counters/slots.c
  direct/create.c
  direct/errors.c
  direct/exposed.c
  direct/modify.c
  direct/queues.c
  ring/area.c
  ring/events.c
  ring/join.c
  ring/stack.c
  ring/threads.c
  ring/writer.c
  verbs/address.c
  verbs/batch.c
  verbs/cq.c
  verbs/device.c
  verbs/device_limits.c
  verbs/hooks.c
  verbs/mapping.c
  verbs/memlock.c
  verbs/mr.c
  verbs/mw.c
  verbs/notify.c
  verbs/pd.c
  verbs/path.c
  verbs/poll.c
  verbs/qp.c
  verbs/qp_attr.c
  verbs/receive.c
  verbs/send.c
  verbs/shortage.c
  verbs/sites.c
  verbs/srq.c
  verbs/wq.c
  verbs/wr.c
  )
trace_own_target(rdma-core-trace)
target_include_directories(rdma-core-trace PRIVATE .)
if (TRACE_HAS_LTTNG)
  target_sources(rdma-core-trace PRIVATE daemon.c inherited.c lttng.c session.c helper.c)
  trace_add_internals(rdma-core-trace releases.c wait_files.c)
else()
  target_sources(rdma-core-trace PRIVATE no_lttng.c)
endif()
trace_for_old_glibc(rdma-core-trace)
# For the unwinder: see ring/stack.c.
if (CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  target_link_options(rdma-core-trace PRIVATE
    -static-libgcc LINKER:--wrap=pthread_once,--wrap=__pthread_key_create)
endif()
# The host's function tables point here for as long as it lives.
target_link_options(rdma-core-trace PRIVATE -Wl,-z,nodelete)
# Upstream's rdma_set_library_map() splits a path at its spaces.
set(map "${CMAKE_CURRENT_SOURCE_DIR}/librdma-core-trace.map")
target_link_options(rdma-core-trace PRIVATE "-Wl,--version-script,${map}")
set_property(TARGET rdma-core-trace APPEND PROPERTY LINK_DEPENDS "${map}")
set_target_properties(rdma-core-trace PROPERTIES
  C_VISIBILITY_PRESET hidden
  SOVERSION 1
  VERSION 1.0.${PACKAGE_VERSION}
  LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}")
# Nothing links to it, so it has no development link.
install(TARGETS rdma-core-trace LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" NAMELINK_SKIP)

add_subdirectory(man)
