# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
function(bench_program name)
  add_executable(${name} bench_verbs.c control.c measure.c operations.c shapes.c)
  trace_own_target(${name})
  target_link_libraries(${name} PRIVATE test-endpoint pthread ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
endfunction()

bench_program(bench-verbs)
if (TARGET PkgConfig::TRACE_LTTNG_UST)
  bench_program(bench-verbs-bare)
  target_compile_definitions(bench-verbs-bare PRIVATE WITH_BARE_TRACEPOINTS)
  # LTTng's macros repeat their declarations.
  target_compile_options(bench-verbs-bare PRIVATE -Wno-redundant-decls)
  target_link_libraries(bench-verbs-bare PRIVATE PkgConfig::TRACE_LTTNG_UST)
endif()

add_executable(bench-check bench_check.c)
trace_own_target(bench-check)
target_link_libraries(bench-check PRIVATE test-endpoint fake-rdma)
set_target_properties(bench-check PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
