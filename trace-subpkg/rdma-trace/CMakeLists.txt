# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Everything but main() is in rdma-trace-core, so that tests can link it too.
add_library(rdma-trace-core OBJECT arguments.c command.c message.c text.c worker.c)
trace_own_target(rdma-trace-core)
target_include_directories(rdma-trace-core PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
# Tables of options and of fields leave out what is zero.
target_compile_options(rdma-trace-core PUBLIC -Wno-missing-field-initializers)
target_link_libraries(rdma-trace-core PUBLIC
  PkgConfig::TRACE_BABELTRACE2 PkgConfig::TRACE_GIO_UNIX_2_0 PkgConfig::TRACE_GLIB_2_0
  PkgConfig::TRACE_JSON_C PkgConfig::TRACE_LIBDW PkgConfig::TRACE_LIBELF
  PkgConfig::TRACE_LIBNL_3_0 PkgConfig::TRACE_NCURSESW ${CMAKE_DL_LIBS} m
  # For its demangler. The C compiler needs it too, so it takes no package to build with.
  -l:libstdc++.so.6)

add_executable(rdma-trace allocator.c main.c)
trace_own_target(rdma-trace)
target_link_libraries(rdma-trace PRIVATE rdma-trace-core)
set_target_properties(rdma-trace PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
install(TARGETS rdma-trace DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES completion.bash RENAME rdma-trace
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")

# Adds a folder's sources and man pages (*.1, in roff).
function(rdma_trace_add)
  foreach (file ${ARGN})
    if (NOT file MATCHES "\\.1$")
      target_sources(rdma-trace-core PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
    elseif (NOT NO_MAN_PAGES)
      install(FILES "${file}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
    endif()
  endforeach()
endfunction()

rdma_trace_add(rdma-trace.1)

file(GLOB parts CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach (part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
