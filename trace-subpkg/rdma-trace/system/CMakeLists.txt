# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(address_space.c devices.c disk.c environment.c event_files.c fault.c
  identity.c launcher.c libraries.c namespaces.c preload.c process.c selection.c subprocess.c
  ../../abi/note.c)
file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(rdma-trace-core PRIVATE TO_LIBRARIES="${to_libraries}")
