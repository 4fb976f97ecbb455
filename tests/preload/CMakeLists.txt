# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The ways in which programs reach libibverbs.
foreach(name linked plug-in)
  if (name STREQUAL "linked")
    add_executable(verbs-${name} use_verbs.c)
  else()
    add_library(verbs-${name} MODULE use_verbs.c)
  endif()
  target_compile_options(verbs-${name} PRIVATE -fno-plt)
  target_link_options(verbs-${name} PRIVATE LINKER:-z,now)
  target_link_libraries(verbs-${name} PRIVATE ibverbs)
endforeach()
add_executable(verbs-old old_versions.c)
target_link_libraries(verbs-old PRIVATE ibverbs)
add_executable(look-up look_up.c)
add_library(through-dlvsym MODULE through_dlvsym.c)

foreach(target verbs-linked verbs-plug-in verbs-old look-up through-dlvsym)
  trace_own_target(${target})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${BUILD_LIB}" RUNTIME_OUTPUT_DIRECTORY "${BUILD_BIN}")
endforeach()
