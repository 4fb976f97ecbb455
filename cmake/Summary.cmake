# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Says what will be built.
function(trace_summary)
  set(base_SHIM "gates, USDT probes and the loader; default mode ${TRACE_DEFAULT_MODE}")
  set(base_USDT "gates and USDT probes, no loader")
  set(base_None "nothing compiled in")
  list(LENGTH RDMA_PROVIDER_LIST providers)
  math(EXPR providers "${providers} / 2")

  set(lib "yes, with LTTng-UST ${TRACE_LTTNG_UST_VERSION}")
  if (TRACE_LIB_SKIPPED)
    set(lib "no: ${TRACE_LIB_SKIPPED}")
  elseif (TRACE_LTTNG_SKIPPED)
    set(lib "yes, without LTTng: ${TRACE_LTTNG_SKIPPED}")
  endif()
  set(tool "yes")
  if (TRACE_TOOL_SKIPPED)
    set(tool "no: ${TRACE_TOOL_SKIPPED}")
  endif()
  set(static "no")
  if (ENABLE_STATIC)
    set(static "yes, without the loader")
  endif()

  set(base "${PACKAGE_VERSION}, ${providers} providers")
  set(tracing "${TRACE_BACKEND} (${base_${TRACE_BACKEND}})")
  if (TRACE_STANDALONE)
    set(base "no: any that is installed")
    set(tracing "by a library's own shim, or else by record's preload")
  endif()

  get_property(left_out GLOBAL PROPERTY TRACE_LEFT_OUT)
  if (TRACE_HAS_SITES AND left_out)
    list(JOIN left_out "\n                     " left_out)
    string(APPEND tracing "\n   left out:         ${left_out}")
  endif()

  string(JOIN "\n   " summary "rdma-core-trace will build:"
    "rdma-core:        ${base}"
    "tracing:          ${tracing}"
    "trace library:    ${lib}"
    "rdma-trace:       ${tool}"
    "static libraries: ${static}"
    "install prefix:   ${CMAKE_INSTALL_PREFIX}")
  if (PROJECT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
    message(STATUS "${summary}")
  else()
    # Our top-level project prints it last, after upstream's own report.
    set_property(GLOBAL PROPERTY TRACE_SUMMARY "${summary}")
  endif()
endfunction()
trace_summary()
