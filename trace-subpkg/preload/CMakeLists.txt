# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
set(wrappers cm.c control.c devices.c hooks.c
  "${TRACE_DIR}/libibumad/trace_agents.c" "${TRACE_DIR}/libibumad/trace_mads.c"
  "${TRACE_DIR}/librdmacm/trace_addresses.c" "${TRACE_DIR}/librdmacm/trace_calls.c"
  "${TRACE_DIR}/librdmacm/trace_events.c")
add_library(rdma-core-trace-preload MODULE ${wrappers} dlsym.c exports.c libraries.c shim.c ../note.c
  "${TRACE_DIR}/libibverbs/trace_loader.c" "${TRACE_DIR}/libibverbs/trace_mode.c")
trace_own_target(rdma-core-trace-preload)
trace_for_old_glibc(rdma-core-trace-preload)
target_compile_definitions(rdma-core-trace-preload PRIVATE DEFINES_DLSYM RDMA_TRACE_FOLDER="../")
target_compile_options(rdma-core-trace-preload PRIVATE -Wno-redundant-decls)
set_source_files_properties(${wrappers} PROPERTIES
  COMPILE_OPTIONS "-include;${CMAKE_CURRENT_SOURCE_DIR}/wrappers.h")
# These two run before a sanitizer is ready, and dlsym() needs its tail calls in any build.
set_source_files_properties(dlsym.c libraries.c PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
target_link_options(rdma-core-trace-preload PRIVATE
  "-Wl,--version-script,${CMAKE_CURRENT_SOURCE_DIR}/preload.map")
set_target_properties(rdma-core-trace-preload PROPERTIES
  C_VISIBILITY_PRESET hidden
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/preload.map"
  LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}/rdma-core-trace")
install(TARGETS rdma-core-trace-preload DESTINATION "${CMAKE_INSTALL_LIBDIR}/rdma-core-trace")
