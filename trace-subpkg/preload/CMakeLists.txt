# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB direct_calls CONFIGURE_DEPENDS "${TRACE_DIR}/providers/*/trace_calls.c")
set(wrappers cm.c control.c devices.c memory.c ${direct_calls} "${TRACE_DIR}/libibverbs/trace_hooks.c"
  "${TRACE_DIR}/libibumad/trace_agents.c" "${TRACE_DIR}/libibumad/trace_mads.c"
  "${TRACE_DIR}/librdmacm/trace_addresses.c" "${TRACE_DIR}/librdmacm/trace_calls.c"
  "${TRACE_DIR}/librdmacm/trace_events.c")
add_library(rdma-core-trace-preload MODULE ${wrappers} dlsym.c ending.c exports.c libraries.c shim.c ../abi/note.c
  "${TRACE_DIR}/libibverbs/trace_loader.c" "${TRACE_DIR}/libibverbs/trace_mode.c" next.c)
trace_own_target(rdma-core-trace-preload)
trace_for_old_glibc(rdma-core-trace-preload)
target_compile_definitions(rdma-core-trace-preload PRIVATE DEFINES_DLSYM RDMA_TRACE_FOLDER="../")
target_compile_options(rdma-core-trace-preload PRIVATE -Wno-redundant-decls)
set_source_files_properties(${wrappers} PROPERTIES
  COMPILE_OPTIONS "-include;${CMAKE_CURRENT_SOURCE_DIR}/wrappers.h")
# These may run before a sanitizer is ready, and need their tail calls in any build.
set_source_files_properties(dlsym.c ending.c libraries.c PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
set(map "${CMAKE_CURRENT_BINARY_DIR}/preload.map")
add_custom_command(OUTPUT "${map}"
  COMMAND "${CMAKE_C_COMPILER}" -E -P -I "${TRACE_DIR}" -x c
    "${CMAKE_CURRENT_SOURCE_DIR}/preload.map.in" -o "${map}"
  DEPENDS preload.map.in calls.h "${TRACE_DIR}/libibverbs/trace_calls.h"
    "${TRACE_DIR}/libibverbs/trace_control.h" "${TRACE_DIR}/providers/mlx5/trace_calls.h"
  VERBATIM)
target_sources(rdma-core-trace-preload PRIVATE "${map}")
target_link_options(rdma-core-trace-preload PRIVATE "-Wl,--version-script,${map}")
set_target_properties(rdma-core-trace-preload PROPERTIES
  C_VISIBILITY_PRESET hidden
  LINK_DEPENDS "${map}"
  LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}/rdma-core-trace")
install(TARGETS rdma-core-trace-preload DESTINATION "${CMAKE_INSTALL_LIBDIR}/rdma-core-trace")

# The second preload, which only `record --check` adds.
add_library(rdma-core-trace-check MODULE address_space.c address_space_lookups.c allocations.c next.c)
trace_own_target(rdma-core-trace-check)
set_source_files_properties(address_space.c address_space_lookups.c allocations.c next.c PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all;-fno-builtin")
set_target_properties(rdma-core-trace-check PROPERTIES
  C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}/rdma-core-trace")
install(TARGETS rdma-core-trace-check DESTINATION "${CMAKE_INSTALL_LIBDIR}/rdma-core-trace")

# LD_PRELOAD names the preload with ${PLATFORM}: rdma-trace/system/preload.c says why.
function(preload_for TARGET)
  foreach (name preload check)
    string(REPLACE NAME ${name} file "${TARGET}")
    foreach (platform ${ARGN})
      set(link "${BUILD_LIB}/rdma-core-trace/librdma-core-trace-${name}${platform}.so")
      file(CREATE_LINK "${file}" "${link}" SYMBOLIC)
      install(FILES "${link}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/rdma-core-trace")
    endforeach()
  endforeach()
endfunction()

file(MAKE_DIRECTORY "${BUILD_LIB}/rdma-core-trace")
if (CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # On Intel's processors glibc has names of its own.
  preload_for(librdma-core-trace-NAME.so x86_64 haswell xeon_phi)
  preload_for(empty-32-bit i586 i686)
  # It has no code, so it needs no 32-bit C library to build or to load.
  set(empty "${BUILD_LIB}/rdma-core-trace/empty-32-bit")
  add_custom_command(OUTPUT "${empty}"
    COMMAND "${CMAKE_C_COMPILER}" -m32 -shared -nostdlib -s -Wl,-z,noexecstack,-z,relro,-z,now
      -x assembler /dev/null -o "${empty}"
    VERBATIM)
  add_custom_target(rdma-core-trace-empty DEPENDS "${empty}")
  add_dependencies(rdma-core-trace-preload rdma-core-trace-empty)
  install(FILES "${empty}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/rdma-core-trace")
elseif (CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  preload_for(librdma-core-trace-NAME.so aarch64)
endif()
