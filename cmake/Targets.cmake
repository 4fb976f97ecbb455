# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Included by the patched rdma-core once it has made its targets, or by Standalone.cmake.

# The releases that the tests build. We know the events and names of the last.
set(TRACE_TESTED_MAJORS 56 65)
list(GET TRACE_TESTED_MAJORS -1 TRACE_NEWEST_MAJOR)
if (TRACE_STANDALONE)
  set(PACKAGE_VERSION ${TRACE_NEWEST_MAJOR}.0)
endif()
string(REGEX MATCH "^[0-9]+" TRACE_UPSTREAM_MAJOR "${PACKAGE_VERSION}")
if (TRACE_UPSTREAM_MAJOR GREATER TRACE_NEWEST_MAJOR)
  message(WARNING "rdma-core ${PACKAGE_VERSION} is newer than ${TRACE_NEWEST_MAJOR}, the last that "
    "rdma-core-trace knows. Verbs that came later are not traced, and new constants have no names.")
endif()

string(TOUPPER "${TRACE_DEFAULT_MODE}" TRACE_DEFAULT_UPPER)
string(COMPARE NOTEQUAL "${TRACE_BACKEND}" "None" TRACE_HAS_SITES)
string(COMPARE EQUAL "${TRACE_BACKEND}" "SHIM" TRACE_HAS_LOADER)
configure_file("${TRACE_DIR}/cmake/trace_config.h.in" "${BUILD_INCLUDE}/trace_config.h" @ONLY)

if (TRACE_WERROR)
  set(TRACE_OWN_FLAGS -Werror)
endif()

# For the summary: what this release cannot take, and why.
function(trace_leave_out TEXT)
  set_property(GLOBAL APPEND PROPERTY TRACE_LEFT_OUT "${TEXT}")
endfunction()

# For a target made of our source alone.
function(trace_own_target TARGET)
  target_include_directories(${TARGET} PRIVATE "${TRACE_DIR}")
  target_compile_definitions(${TARGET} PRIVATE _GNU_SOURCE)
  target_compile_options(${TARGET} PRIVATE ${TRACE_OWN_FLAGS})
endfunction()

# For a library that must load with glibc 2.28, whichever it is built with.
function(trace_for_old_glibc TARGET)
  target_compile_options(${TARGET} PRIVATE "SHELL:-include \"${TRACE_DIR}/trace-subpkg/old_glibc.h\"")
  # Link-time optimization loses the .symver lines.
  target_compile_options(${TARGET} PRIVATE -fno-lto)
  target_link_libraries(${TARGET} PRIVATE
    -Wl,--push-state,--no-as-needed -l:libdl.so.2 -l:libpthread.so.0 -Wl,--pop-state)
endfunction()

if (NOT TRACE_STANDALONE)
  include("${TRACE_DIR}/cmake/Shim.cmake")
endif()
include("${TRACE_DIR}/cmake/Subpackage.cmake")
if (TRACE_TESTS)
  add_subdirectory("${TRACE_DIR}/tests" trace-tests)
endif()
include("${TRACE_DIR}/cmake/Summary.cmake")
