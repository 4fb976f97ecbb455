# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(bench-verbs bench_verbs.c measure.c operations.c)
trace_own_target(bench-verbs)
target_link_libraries(bench-verbs PRIVATE test-endpoint pthread ${CMAKE_DL_LIBS})
set_target_properties(bench-verbs PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
