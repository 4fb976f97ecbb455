# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Builds the subpackage against the installed headers. This sets what upstream's
# CMakeLists.txt otherwise would.
include(CheckIncludeFile)
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
set(CMAKE_INSTALL_SYSTEMD_SERVICEDIR "lib/systemd/system" CACHE STRING "Location for systemd service files")

if (NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
add_compile_options(-Wall -Wno-sign-compare)
set(CMAKE_C_STANDARD 11)

foreach (need "infiniband/verbs.h|libibverbs-dev" "rdma/rdma_cma.h|librdmacm-dev"
    "infiniband/umad.h|libibumad-dev" "infiniband/mad.h|libibmad-dev" "sys/sdt.h|systemtap-sdt-dev")
  string(REGEX MATCH "(.*)\\|(.*)" need "${need}")
  set(header "${CMAKE_MATCH_1}")
  set(package "${CMAKE_MATCH_2}")
  string(MAKE_C_IDENTIFIER "HAVE_${header}" found)
  check_include_file("${header}" ${found})
  if (NOT ${found})
    unset(${found} CACHE)
    message(FATAL_ERROR "${header} is missing. Install ${package} (Debian), "
      "or rdma-core-devel and systemtap-sdt-devel (Fedora).")
  endif()
endforeach()

set(BUILD_BIN "${PROJECT_BINARY_DIR}/bin")
set(BUILD_INCLUDE "${PROJECT_BINARY_DIR}/include")
set(BUILD_LIB "${PROJECT_BINARY_DIR}/lib")
include_directories("${BUILD_INCLUDE}")

function(rdma_man_pages PAGE)
  cmake_path(GET PAGE STEM LAST_ONLY name)
  configure_file("${PAGE}" "${name}" @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man7")
endfunction()

include("${TRACE_DIR}/cmake/Targets.cmake")
if (TRACE_TOOL_SKIPPED)
  message(FATAL_ERROR "rdma-trace cannot be built: ${TRACE_TOOL_SKIPPED}. "
    "docs/building.md lists what it needs.")
endif()
