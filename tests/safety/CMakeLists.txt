# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
if (NOT TARGET rdma-core-trace-lttng)
  return()
endif()

add_executable(awkward awkward.c faults.c forks.c process.c)
target_link_libraries(awkward PRIVATE fake-rdma test-endpoint test-common)
add_executable(confined confined.c)
target_link_libraries(confined PRIVATE fake-rdma test-endpoint test-common ${CMAKE_THREAD_LIBS_INIT})
add_executable(raw-exit raw_exit.c)
target_link_libraries(raw-exit PRIVATE fake-rdma test-endpoint test-common ${CMAKE_THREAD_LIBS_INIT})
add_executable(two-copies two_copies.c)
target_link_libraries(two-copies PRIVATE fake-rdma ${CMAKE_DL_LIBS})

add_library(late-main MODULE late_main.c)
target_link_libraries(late-main PRIVATE ${CMAKE_DL_LIBS} ${CMAKE_THREAD_LIBS_INIT})
add_library(no-memory MODULE no_memory.c)
add_library(own-lttng MODULE own_lttng.c)
add_library(own-lttng-forks MODULE own_lttng.c)
target_compile_definitions(own-lttng-forks PRIVATE FOLLOW_FORKS)
foreach(target own-lttng own-lttng-forks)
  target_link_libraries(${target} PRIVATE PkgConfig::TRACE_LTTNG_UST)
endforeach()

foreach(target awkward confined raw-exit two-copies late-main no-memory own-lttng own-lttng-forks)
  trace_own_target(${target})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}"
    RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
endforeach()
