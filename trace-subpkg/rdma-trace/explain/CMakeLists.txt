# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.c checks/*.c)
rdma_trace_add(${sources})

# The man page takes its list of causes from causes.h.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS causes.h)
file(READ causes.h causes)
string(REGEX REPLACE "/\\*[^\n]*\n" "" causes "${causes}")
string(REGEX REPLACE "CAUSE\\([A-Z_]+, \"([^\"]+)\",[ \t\n]+\"([^\"]+)\"\\)" ".TP\n.B \\1\n\\2"
  causes "${causes}")
string(REPLACE "-" "\\-" causes "${causes}")
string(STRIP "${causes}" causes)
configure_file(rdma-trace-explain.1.in rdma-trace-explain.1 @ONLY)
rdma_trace_add("${CMAKE_CURRENT_BINARY_DIR}/rdma-trace-explain.1")
