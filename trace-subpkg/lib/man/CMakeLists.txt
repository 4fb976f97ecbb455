# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
if (NOT NO_MAN_PAGES)
  rdma_man_pages(rdma-core-trace.7.in)
endif()
