# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(address_space.c buffers.c devices.c environment.c fault.c identity.c
  launcher.c links.c missing_link.c namespaces.c preload.c process.c selection.c subprocess.c
  ../../abi/note.c)
file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(rdma-trace-core PRIVATE TO_LIBRARIES="${to_libraries}")
if (NOT TRACE_HAS_LTTNG)
  return()
endif()

rdma_trace_add(lttng_ctl.c)
# liblttng-ctl gives only its headers and its soname to the build.
file(REAL_PATH "${pkgcfg_lib_TRACE_LTTNG_CTL_lttng-ctl}" lttng_ctl)
string(REGEX MATCH "liblttng-ctl\\.so\\.[0-9]+" soname "${lttng_ctl}")
target_compile_definitions(rdma-trace-core PRIVATE LTTNG_CTL_SONAME="${soname}")
target_include_directories(rdma-trace-core SYSTEM PRIVATE ${TRACE_LTTNG_CTL_INCLUDE_DIRS})
