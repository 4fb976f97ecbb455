# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# rdma-trace's queue decoders read the providers' private structures, which any release may change.

# trace_decoder_fits(PROVIDER SOURCE OUT DEFINITION...) sets OUT to whether SOURCE compiles with this
# release, and tells the summary if not. With a tested release there is no trial: an error is ours.
function(trace_decoder_fits PROVIDER SOURCE OUT)
  set(${OUT} TRUE PARENT_SCOPE)
  if (TRACE_UPSTREAM_MAJOR IN_LIST TRACE_TESTED_MAJORS)
    return()
  endif()

  # Upstream makes these headers only when it builds.
  set(trial "${CMAKE_CURRENT_BINARY_DIR}/trial")
  file(MAKE_DIRECTORY "${trial}/kernel-abi")
  set(kernel "${PROJECT_SOURCE_DIR}/kernel-headers/rdma")
  file(GLOB headers RELATIVE "${kernel}" "${kernel}/ib_user_verbs.h" "${kernel}/*${PROVIDER}*.h")
  foreach (header ${headers})
    execute_process(COMMAND "${PYTHON_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/buildlib/make_abi_structs.py"
      "${kernel}/${header}" "${trial}/kernel-abi/${header}" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()

  set(includes "${trial}" "${BUILD_INCLUDE}" "${PROJECT_SOURCE_DIR}" "${TRACE_DIR}/trace-subpkg/rdma-trace")
  list(TRANSFORM ARGN PREPEND -D)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(TRACE_DECODER_FITS "${trial}" "${SOURCE}" CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${includes}"
    COMPILE_DEFINITIONS -D_GNU_SOURCE ${ARGN} -Werror=implicit-function-declaration
    -Werror=incompatible-pointer-types -Werror=int-conversion)
  if (NOT TRACE_DECODER_FITS)
    set(${OUT} FALSE PARENT_SCOPE)
    trace_leave_out("${PROVIDER}'s queues in rdma-trace dump: it has other structures in this release")
  endif()
endfunction()
