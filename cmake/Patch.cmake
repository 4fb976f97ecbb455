# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Applies patches/series to a tree of rdma-core.
# Also a script, which lists those that applied: cmake -DTREE=FOLDER -DOUT=FILE -P cmake/Patch.cmake
cmake_minimum_required(VERSION 3.21)

cmake_path(SET TRACE_PATCHES NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../patches")

# Sets OUT to the tree's release.
function(trace_read_version TREE WHAT OUT)
  if (EXISTS "${TREE}/CMakeLists.txt")
    file(STRINGS "${TREE}/CMakeLists.txt" line REGEX "^set\\(PACKAGE_VERSION ")
  endif()
  if (NOT line MATCHES "\"([0-9]+[^\"]*)\"")
    message(FATAL_ERROR "${WHAT} is not rdma-core's source: no CMakeLists.txt sets PACKAGE_VERSION")
  elseif (CMAKE_MATCH_1 VERSION_LESS 50)
    message(FATAL_ERROR "${WHAT} is rdma-core ${CMAKE_MATCH_1}, and the shim needs 50 or later. "
      "-DTRACE_STANDALONE=ON builds a tracer that works beside it.")
  endif()
  set(${OUT} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Sets OUT to the patches that applied. Sites.cmake deals with a provider's that did not.
function(trace_apply_patches TREE VERSION OUT)
  find_program(PATCH_EXECUTABLE patch REQUIRED)
  file(STRINGS "${TRACE_PATCHES}/series" series REGEX "^[^#]")
  set(applied "")
  foreach (name ${series})
    set(patch "${PATCH_EXECUTABLE}" -p1 --force --fuzz=0 --no-backup-if-mismatch
      -d "${TREE}" -i "${TRACE_PATCHES}/${name}")
    execute_process(COMMAND ${patch} --dry-run
      RESULT_VARIABLE failed OUTPUT_VARIABLE why ERROR_VARIABLE why)
    if (NOT failed)
      execute_process(COMMAND ${patch} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
      string(APPEND applied "${name}\n")
    elseif (NOT name MATCHES "^providers/")
      message(FATAL_ERROR "${TRACE_PATCHES}/${name} does not apply to rdma-core ${VERSION}:\n${why}"
        "-DTRACE_STANDALONE=ON builds a tracer that needs no patch.")
    endif()
  endforeach()
  set(${OUT} "${applied}" PARENT_SCOPE)
endfunction()

if (CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  trace_read_version("${TREE}" "The source" version)
  trace_apply_patches("${TREE}" ${version} applied)
  file(WRITE "${OUT}" "${applied}")
endif()
