# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The parts that live in other people's processes and need no device.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(unit_test NAME SOURCE)
  add_executable(unit-${NAME} test_${NAME}.c "${TRACE_DIR}/${SOURCE}")
  trace_own_target(unit-${NAME})
  target_link_libraries(unit-${NAME} PRIVATE PkgConfig::CMOCKA ${CMAKE_THREAD_LIBS_INIT})
  add_test(NAME ${NAME} COMMAND unit-${NAME})
endfunction()

unit_test(count trace-subpkg/lib/counters/count.c)
unit_test(map trace-subpkg/lib/map.c)
unit_test(mode libibverbs/trace_mode.c)
