# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Gets rdma-core, patches it and builds it. The patched tree calls back into
# cmake/Options.cmake and cmake/Targets.cmake, so that a distribution can also
# build it without this file. docs/building.md lists the options.
cmake_minimum_required(VERSION 3.21)
project(rdma-core-trace C)

set(TRACE_DIR "${PROJECT_SOURCE_DIR}")
if (PROJECT_SOURCE_DIR STREQUAL PROJECT_BINARY_DIR)
  message(FATAL_ERROR "Build in a folder of its own: cmake -S . -B build")
endif()
include(cmake/Options.cmake)
enable_testing()
if (TRACE_STANDALONE)
  include(cmake/Standalone.cmake)
  return()
endif()

# Upstream passes its version scripts to the linker by an unquoted -Wl option.
if (PROJECT_BINARY_DIR MATCHES "[ ,]")
  message(FATAL_ERROR "rdma-core cannot be built in '${PROJECT_BINARY_DIR}': "
    "choose a folder whose path has no space or comma.")
endif()

include(cmake/Upstream.cmake)
trace_prepare_upstream(upstream_dir)

# Upstream would install these outside a private prefix.
if (NOT CMAKE_INSTALL_PREFIX MATCHES "^/usr/?$")
  set(SYSUSERS_DIR "lib/sysusers.d" CACHE STRING "Location for systemd sysusers.d files")
endif()
if (NOT CMAKE_INSTALL_PREFIX MATCHES "^/usr(/local)?/?$")
  set(CMAKE_INSTALL_PYTHON_ARCH_LIB "lib/python3/dist-packages"
    CACHE STRING "Location for architecture specific python libraries")
endif()

# Upstream does not compile if the path of ibacm's socket is too long for sockaddr_un.
set(CMAKE_INSTALL_RUNDIR "var/run" CACHE PATH "Location for sockets and pid files")
if (IN_PLACE)
  set(prefix "${PROJECT_BINARY_DIR}/rdma-core")
else()
  set(prefix "${CMAKE_INSTALL_PREFIX}")
endif()
string(LENGTH "${prefix}/${CMAKE_INSTALL_RUNDIR}/ibacm-unix.sock" length)
if (length GREATER 107 AND NOT IS_ABSOLUTE "${CMAKE_INSTALL_RUNDIR}")
  message(STATUS "A socket's path under ${prefix} would be too long: ibacm will use /run")
  set(CMAKE_INSTALL_RUNDIR /run)
endif()

add_subdirectory("${upstream_dir}" rdma-core)

# The results are where upstream's users look for them.
foreach (dir bin etc include lib python)
  file(CREATE_LINK "rdma-core/${dir}" "${PROJECT_BINARY_DIR}/${dir}" SYMBOLIC)
endforeach()

get_property(summary GLOBAL PROPERTY TRACE_SUMMARY)
message(STATUS "${summary}")
