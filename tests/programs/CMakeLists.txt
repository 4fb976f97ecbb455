# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# NAME.c becomes bin/NAME. It is linked with what it uses of common/ and of rdma-core.
file(GLOB common CONFIGURE_DEPENDS common/*.c)
add_library(test-common STATIC ${common})
trace_own_target(test-common)
target_link_libraries(test-common PUBLIC ibverbs rdmacm ibumad pthread ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  trace_own_target(${name})
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  target_link_libraries(${name} PRIVATE test-common)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
endforeach()
