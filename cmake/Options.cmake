# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Checks our options and leaves the outcome in TRACE_BACKEND (SHIM, USDT or
# None), TRACE_SUBPKG_WANTED and TRACE_LTTNG_WANTED (AUTO, ON or OFF),
# TRACE_LTTNG_INTERNALS_WANTED and TRACE_DEFAULT_MODE.
include_guard(DIRECTORY)

# Sets OUT to the choice that OPTION names, in any letter case.
function(trace_choose OUT OPTION)
  string(STRIP "${${OPTION}}" given)
  string(TOUPPER "${given}" given)
  set_property(CACHE ${OPTION} PROPERTY STRINGS ${ARGN})
  foreach (choice ${ARGN})
    string(TOUPPER "${choice}" upper)
    if (given STREQUAL upper OR
        (choice STREQUAL "ON" AND given MATCHES "^(1|YES|TRUE)$") OR
        (choice STREQUAL "OFF" AND given MATCHES "^(0|NO|FALSE)$"))
      set(${OUT} "${choice}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  list(JOIN ARGN ", " choices)
  message(FATAL_ERROR "-D${OPTION}=${${OPTION}} is not valid. Choose one of: ${choices}")
endfunction()

set(TRACING "SHIM" CACHE STRING "What the base libraries get: SHIM, USDT, None or LTTNG")
set(TRACE_SUBPKG "AUTO" CACHE STRING "Build the trace library and rdma-trace: AUTO, ON or OFF")
set(TRACE_DEFAULT "auto" CACHE STRING "The mode when RDMA_CORE_TRACE is unset: auto or off")
set(TRACE_LTTNG "AUTO" CACHE STRING "Build the LTTng module and back end: AUTO, ON or OFF")
set(TRACE_LTTNG_INTERNALS "ON" CACHE STRING
  "Keep LTTng from harming a program, by way of its and glibc's internals: ON or OFF")
option(TRACE_STANDALONE "Build only the trace library and rdma-trace, for any rdma-core" OFF)
option(TRACE_TESTS "Build the test programs" OFF)
option(TRACE_WERROR "Treat warnings in rdma-core-trace's own source as errors" OFF)

trace_choose(TRACE_BACKEND TRACING SHIM None USDT LTTNG)
trace_choose(TRACE_SUBPKG_WANTED TRACE_SUBPKG AUTO ON OFF)
trace_choose(TRACE_LTTNG_WANTED TRACE_LTTNG AUTO ON OFF)
trace_choose(TRACE_LTTNG_INTERNALS_WANTED TRACE_LTTNG_INTERNALS ON OFF)
trace_choose(TRACE_DEFAULT_MODE TRACE_DEFAULT auto off)

set(trace_spelling "-DTRACING=${TRACING}")
if (ENABLE_LTTNG)
  if (TRACE_BACKEND MATCHES "None|USDT")
    message(FATAL_ERROR "-DENABLE_LTTNG=${ENABLE_LTTNG} contradicts -DTRACING=${TRACING}. Drop one.")
  endif()
  set(trace_spelling "-DENABLE_LTTNG=${ENABLE_LTTNG}")
  set(TRACE_BACKEND LTTNG)
  set_property(CACHE TRACING PROPERTY VALUE LTTNG)
endif()

if (TRACE_BACKEND STREQUAL "LTTNG")
  if (TRACE_SUBPKG_WANTED STREQUAL "OFF")
    message(FATAL_ERROR "${trace_spelling} needs the subpackage, but -DTRACE_SUBPKG=OFF. Drop one.")
  endif()
  if (TRACE_LTTNG_WANTED STREQUAL "OFF")
    message(FATAL_ERROR "${trace_spelling} contradicts -DTRACE_LTTNG=OFF. Drop one.")
  endif()
  set(TRACE_BACKEND SHIM)
  set(TRACE_LTTNG_WANTED ON)
  set(TRACE_SUBPKG_WANTED ON)
elseif (NOT TRACE_BACKEND STREQUAL "SHIM" AND TRACE_SUBPKG_WANTED STREQUAL "ON")
  message(FATAL_ERROR "-DTRACE_SUBPKG=ON needs -DTRACING=SHIM: ${trace_spelling} has no loader for it.")
endif()

if (TRACE_STANDALONE AND
    (TRACE_TESTS OR TRACE_SUBPKG_WANTED STREQUAL "OFF" OR NOT TRACE_BACKEND STREQUAL "SHIM"))
  message(FATAL_ERROR "-DTRACE_STANDALONE=ON builds the subpackage and nothing else. "
    "Drop -DTRACE_TESTS, -DTRACE_SUBPKG and -DTRACING.")
endif()

# Upstream's own back ends would link LTTng into the providers.
unset(ENABLE_LTTNG CACHE)
set(TRACING "None")
