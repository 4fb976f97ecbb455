# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# rdma-trace's model, fed with made-up events.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_executable(model-matching test_matching.c script.c)
trace_own_target(model-matching)
target_link_libraries(model-matching PRIVATE rdma-trace-core PkgConfig::CMOCKA)
add_test(NAME model-matching COMMAND model-matching)
