# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(cores.c dump.c event_files.c kernel_views.c look.c overview.c save.c stacks.c
  stalls.c rdma-trace-dump.1)

# A template, so that no packaging enables or starts it.
configure_file(rdma-trace-stalled@.service.in rdma-trace-stalled@.service @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/rdma-trace-stalled@.service"
  DESTINATION "${CMAKE_INSTALL_SYSTEMD_SERVICEDIR}")
