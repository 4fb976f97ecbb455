# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
if (TRACE_STANDALONE)
  return()
endif()

# These read the providers' private headers, which are upstream's and get no warnings.
target_include_directories(rdma-trace-core SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}")
add_dependencies(rdma-trace-core kern-abi)
file(STRINGS "${PROJECT_SOURCE_DIR}/providers/mlx5/mlx5.h" has_ibv_buf REGEX "struct ibv_buf")
if (has_ibv_buf)
  set(definitions MLX5_BUF_ADDRESS=ibv_buf.addr)
else()
  set(definitions MLX5_BUF_ADDRESS=buf)
endif()
file(STRINGS "${PROJECT_SOURCE_DIR}/providers/mlx5/mlx5.h" has_bitmap REGEX "free_wqe_bitmap")
if (has_bitmap)
  list(APPEND definitions MLX5_SRQ_HAS_BITMAP)
endif()

include("${TRACE_DIR}/cmake/Decoders.cmake")
foreach (provider efa mlx5 rxe)
  trace_decoder_fits(${provider} "${CMAKE_CURRENT_SOURCE_DIR}/${provider}_queues.c" fits ${definitions})
  if (fits)
    rdma_trace_add(${provider}_queues.c)
    set_property(SOURCE ../target/queues.c TARGET_DIRECTORY rdma-trace-core
      APPEND PROPERTY COMPILE_DEFINITIONS HAS_${provider}_decoder)
  endif()
endforeach()
target_compile_definitions(rdma-trace-core PRIVATE ${definitions})
