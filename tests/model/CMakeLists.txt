# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# rdma-trace's model, fed with made-up events.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

foreach(name buffers dumps endings explain identity jobs matching probes short_forms)
  add_executable(model-${name} test_${name}.c script.c)
  trace_own_target(model-${name})
  target_link_libraries(model-${name} PRIVATE rdma-trace-core PkgConfig::CMOCKA)
  add_test(NAME model-${name} COMMAND model-${name})
endforeach()

add_executable(generated-job generated_job.c script.c)
trace_own_target(generated-job)
target_link_libraries(generated-job PRIVATE rdma-trace-core)
set_target_properties(generated-job PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
