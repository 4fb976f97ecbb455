# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(census.c kernel.c lease.c objects.c queues.c sheet.c slots.c target.c threads.c
  ../../lib/describe.c ../../lib/live_layout.c)
if (TRACE_STANDALONE)
  return()
endif()

# These read the providers' private headers, which are upstream's and get no warnings.
set(decoders queues_efa.c queues_mlx5.c queues_rxe.c)
rdma_trace_add(${decoders})
target_include_directories(rdma-trace-core SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}")
file(STRINGS "${PROJECT_SOURCE_DIR}/providers/mlx5/mlx5.h" has_ibv_buf REGEX "struct ibv_buf")
if (has_ibv_buf)
  target_compile_definitions(rdma-trace-core PRIVATE MLX5_BUF_ADDRESS=ibv_buf.addr)
else()
  target_compile_definitions(rdma-trace-core PRIVATE MLX5_BUF_ADDRESS=buf)
endif()
