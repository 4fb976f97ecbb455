# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Included by the patched rdma-core once it has made its targets.
string(REGEX MATCH "^[0-9]+" TRACE_UPSTREAM_MAJOR "${PACKAGE_VERSION}")
string(TOUPPER "${TRACE_DEFAULT_MODE}" TRACE_DEFAULT_UPPER)
string(COMPARE NOTEQUAL "${TRACE_BACKEND}" "None" TRACE_HAS_SITES)
string(COMPARE EQUAL "${TRACE_BACKEND}" "SHIM" TRACE_HAS_LOADER)
configure_file("${TRACE_DIR}/cmake/trace_config.h.in" "${BUILD_INCLUDE}/trace_config.h" @ONLY)

if (TRACE_WERROR)
  set(TRACE_OWN_FLAGS -Werror)
endif()

# For a target made of our source alone.
function(trace_own_target TARGET)
  target_include_directories(${TARGET} PRIVATE "${TRACE_DIR}")
  target_compile_definitions(${TARGET} PRIVATE _GNU_SOURCE)
  target_compile_options(${TARGET} PRIVATE ${TRACE_OWN_FLAGS})
endfunction()

include("${TRACE_DIR}/cmake/Shim.cmake")
include("${TRACE_DIR}/cmake/Subpackage.cmake")
if (TRACE_TESTS)
  add_subdirectory("${TRACE_DIR}/tests" trace-tests)
endif()
include("${TRACE_DIR}/cmake/Summary.cmake")
