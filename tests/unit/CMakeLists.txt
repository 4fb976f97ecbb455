# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The parts that live in other people's processes and need no device.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(unit_test NAME)
  list(TRANSFORM ARGN PREPEND "${TRACE_DIR}/")
  add_executable(unit-${NAME} test_${NAME}.c ${ARGN})
  trace_own_target(unit-${NAME})
  target_link_libraries(unit-${NAME} PRIVATE PkgConfig::CMOCKA ${CMAKE_THREAD_LIBS_INIT})
  add_test(NAME ${NAME} COMMAND unit-${NAME})
endfunction()

unit_test(count trace-subpkg/lib/counters/count.c)
unit_test(map trace-subpkg/lib/map.c)
unit_test(objects trace-subpkg/lib/lock.c trace-subpkg/lib/map.c trace-subpkg/lib/objects.c trace-subpkg/lib/pool.c
  trace-subpkg/lib/signals.c)
unit_test(mode libibverbs/trace_mode.c)

set(tool trace-subpkg/rdma-trace)
unit_test(ring tests/unit/ring_events.c
  trace-subpkg/lib/ring/area.c trace-subpkg/lib/ring/events.c trace-subpkg/lib/ring/stack.c
  trace-subpkg/lib/ring/threads.c trace-subpkg/lib/ring/writer.c
  ${tool}/catalogue/catalogue.c ${tool}/record/ring/drain.c ${tool}/record/ring/memory.c
  ${tool}/catalogue/payload.c ${tool}/record/ring/timeline.c)
target_include_directories(unit-ring PRIVATE "${TRACE_DIR}/${tool}")
target_compile_options(unit-ring PRIVATE -Wno-missing-field-initializers)
target_link_libraries(unit-ring PRIVATE PkgConfig::TRACE_GLIB_2_0 ${CMAKE_DL_LIBS})

unit_test(filter ${tool}/target/filter.c)
target_include_directories(unit-filter PRIVATE "${TRACE_DIR}/${tool}")
target_link_libraries(unit-filter PRIVATE PkgConfig::TRACE_GLIB_2_0)
