# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# UCX offers its mlx5 transports only for a device with these ids, under a path of this shape.
set(sysfs "${CMAKE_CURRENT_BINARY_DIR}/sys")
set(pci "${sysfs}/devices/pci0000:00/0000:01:00.0")
file(WRITE "${pci}/vendor" "0x15b3\n")
file(WRITE "${pci}/device" "0x101b\n")
file(WRITE "${pci}/infiniband/mlx5_0/ports/1/pkeys/0" "0xffff\n")
file(MAKE_DIRECTORY "${sysfs}/class/infiniband" "${sysfs}/class/net")
file(CREATE_LINK "${pci}" "${pci}/infiniband/mlx5_0/device" SYMBOLIC)
file(CREATE_LINK "${pci}/infiniband/mlx5_0" "${sysfs}/class/infiniband/mlx5_0" SYMBOLIC)
fake_device(3 mlx5_0 v000015B3d0000101B 1 "IB/RoCE v1")
# /dev/zero can be mapped, so UCX may take mmap() for its own hooks.
file(WRITE "${sysfs}/class/infiniband_verbs/uverbs3/dev" "1:5\n")

list(TRANSFORM FAKE_SOURCES PREPEND ../fake/ OUTPUT_VARIABLE kernel)
add_library(soft-mlx5 SHARED devx.c firmware.c table.c verbs.c ${kernel})
target_compile_definitions(soft-mlx5 PRIVATE "FAKE_SYSFS=\"${sysfs}\"" "FAKE_NODE=\"/dev/zero\"")
target_link_options(soft-mlx5 PRIVATE LINKER:--wrap=fake_ioctl)
configure_file(soft-mlx5.in "${BUILD_BIN}/soft-mlx5" @ONLY)

set(sysfs "${CMAKE_CURRENT_BINARY_DIR}/efa-sys")
fake_device(1 efa_0 v00001D0Fd0000EFA1 7 "IB/RoCE v1")
add_library(soft-efa SHARED efa.c ${kernel})
target_compile_definitions(soft-efa PRIVATE "FAKE_SYSFS=\"${sysfs}\"" "FAKE_NODE=\"/dev/null\"")
target_link_options(soft-efa PRIVATE LINKER:-Bsymbolic-functions)

foreach(target soft-mlx5 soft-efa)
  target_include_directories(${target} PRIVATE ../fake)
  target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}")
  # Link-time optimization would join the calls before they are wrapped.
  target_compile_options(${target} PRIVATE -fno-lto)
  target_link_options(${target} PRIVATE LINKER:--wrap=fake_command)
endforeach()

add_executable(soft-adapter adapter.c completions.c memory.c receives.c sends.c table.c)
add_executable(soft-devx devx_calls.c)
target_link_libraries(soft-devx PRIVATE ibverbs mlx5)

foreach(target soft-mlx5 soft-efa soft-adapter soft-devx)
  trace_own_target(${target})
  target_link_libraries(${target} PRIVATE ${CMAKE_THREAD_LIBS_INIT})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}"
    RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
endforeach()
