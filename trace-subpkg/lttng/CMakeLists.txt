# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(rdma-core-trace-lttng MODULE loaded.c module.c writers.c)
trace_add_internals(rdma-core-trace-lttng descriptors.c destructors.c releases.c threads.c tracker.c)
trace_own_target(rdma-core-trace-lttng)
target_link_libraries(rdma-core-trace-lttng PRIVATE PkgConfig::TRACE_LTTNG_UST ${CMAKE_DL_LIBS})
# LTTng keeps pointers into a library that has registered tracepoints.
target_link_options(rdma-core-trace-lttng PRIVATE -Wl,-z,nodelete -Wl,--as-needed
  "-Wl,--version-script,${CMAKE_CURRENT_SOURCE_DIR}/module.map")
target_link_options(rdma-core-trace-lttng PRIVATE -Wl,-fini,writers_fini)
set_target_properties(rdma-core-trace-lttng PROPERTIES
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/module.map"
  LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}/rdma-core-trace")
install(TARGETS rdma-core-trace-lttng DESTINATION "${CMAKE_INSTALL_LIBDIR}/rdma-core-trace")

add_executable(lttng-wanted wanted.c)
trace_add_internals(lttng-wanted releases.c wait_files.c)
trace_own_target(lttng-wanted)
target_link_libraries(lttng-wanted PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(lttng-wanted PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${BUILD_LIB}/rdma-core-trace")
add_dependencies(rdma-core-trace-lttng lttng-wanted)
install(TARGETS lttng-wanted DESTINATION "${CMAKE_INSTALL_LIBDIR}/rdma-core-trace")

# LTTng's macros take one provider per translation unit.
function(lttng_provider NAME CATALOGUE)
  add_library(lttng-${NAME} OBJECT provider.c)
  trace_own_target(lttng-${NAME})
  target_link_libraries(lttng-${NAME} PRIVATE PkgConfig::TRACE_LTTNG_UST)
  target_compile_definitions(lttng-${NAME} PRIVATE
    LTTNG_UST_TRACEPOINT_PROVIDER=rdma_core_${NAME} RDMA_CATALOGUE="${CATALOGUE}")
  # Those macros declare everything twice, and tracking their variables takes minutes.
  target_compile_options(lttng-${NAME} PRIVATE -Wno-redundant-decls -g1)
  set_target_properties(lttng-${NAME} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(rdma-core-trace-lttng PRIVATE lttng-${NAME})
endfunction()

lttng_provider(cm librdmacm/events.h)
lttng_provider(efa providers/efa/events.h)
lttng_provider(hns providers/hns/events.h)
lttng_provider(mlx5 providers/mlx5/events.h)
lttng_provider(rxe providers/rxe/events.h)
lttng_provider(umad libibumad/events.h)
lttng_provider(verbs trace-subpkg/events/verbs.h)
