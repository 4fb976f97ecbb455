# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

# What libibverbs reads from /sys to find a device and pick its provider.
set(sysfs "${CMAKE_CURRENT_BINARY_DIR}/sys")

function(fake_device index name pci_id node_type gid_type)
  set(verbs "${sysfs}/class/infiniband_verbs/uverbs${index}")
  set(device "${sysfs}/class/infiniband/${name}")
  file(WRITE "${sysfs}/class/infiniband_verbs/abi_version" "6\n")
  file(WRITE "${verbs}/ibdev" "${name}\n")
  file(WRITE "${verbs}/abi_version" "1\n")
  file(WRITE "${verbs}/dev" "1:3\n") # /dev/null
  file(WRITE "${device}/node_type" "${node_type}\n")
  file(WRITE "${device}/node_guid" "0200:0000:0000:000${index}\n")
  file(WRITE "${device}/device/modalias" "pci:${pci_id}sv0\n")
  file(WRITE "${device}/ports/1/gids/0"
    "fe80:0000:0000:0000:0200:0000:0000:000${index}\n")
  file(WRITE "${device}/ports/1/gid_attrs/types/0" "${gid_type}\n")
endfunction()

fake_device(1 efa_0 v00001D0Fd0000EFA1 7 "IB/RoCE v1")
fake_device(2 hns_0 v000019E5d0000A228 1 "RoCE v2")
fake_device(3 mlx5_0 v000015B3d0000101B 1 "IB/RoCE v1")

set(FAKE_SOURCES adapter.c efa.c hns.c ioctl.c kernel.c mlx5.c syscalls.c)
set(FAKE_SOURCES ${FAKE_SOURCES} PARENT_SCOPE)
add_library(fake-rdma SHARED ${FAKE_SOURCES})
target_compile_definitions(fake-rdma PRIVATE "FAKE_SYSFS=\"${sysfs}\"" "FAKE_NODE=\"/dev/null\"")
target_include_directories(fake-rdma SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(fake-rdma INTERFACE .)
target_link_libraries(fake-rdma PRIVATE ${CMAKE_THREAD_LIBS_INIT})
# A program may need it without calling it.
target_link_options(fake-rdma INTERFACE LINKER:--no-as-needed)

add_library(test-endpoint STATIC endpoint.c)
target_include_directories(test-endpoint INTERFACE .)
target_link_libraries(test-endpoint PUBLIC ibverbs efa hns mlx5)

add_executable(fake-verbs fake_verbs.c)
target_link_libraries(fake-verbs PRIVATE fake-rdma test-endpoint)
add_executable(fake-objects fake_objects.c)
target_link_libraries(fake-objects PRIVATE fake-rdma test-endpoint)
add_executable(fake-large fake_large.c)
target_link_libraries(fake-large PRIVATE fake-rdma test-endpoint)
add_executable(fake-load fake_load.c)
target_link_libraries(fake-load PRIVATE fake-rdma test-endpoint ${CMAKE_THREAD_LIBS_INIT})
add_executable(fake-unreadable fake_unreadable.c)
target_link_libraries(fake-unreadable PRIVATE fake-rdma test-endpoint ${CMAKE_THREAD_LIBS_INIT})
add_executable(fake-refusals fake_refusals.c)
target_link_libraries(fake-refusals PRIVATE fake-rdma test-endpoint test-common)
add_executable(fake-efa-direct fake_efa_direct.c)
target_include_directories(fake-efa-direct SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(fake-efa-direct PRIVATE fake-rdma test-endpoint)

foreach(target fake-rdma test-endpoint fake-efa-direct fake-verbs fake-objects fake-load fake-refusals
    fake-large fake-unreadable)
  trace_own_target(${target})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}"
    RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
endforeach()
