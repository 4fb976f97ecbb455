# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Links the shim into upstream's libraries.
include("${TRACE_DIR}/cmake/Sites.cmake")

if (TRACE_HAS_SITES)
  check_include_file(sys/sdt.h HAVE_SYS_SDT_H)
  # The header serves every architecture, but Debian 12 files it under the build machine's.
  file(GLOB trace_sdt_headers /usr/include/*-linux-*/sys/sdt.h /usr/include/*-linux-*/sys/sdt-config.h)
  if (NOT HAVE_SYS_SDT_H AND CMAKE_CROSSCOMPILING AND trace_sdt_headers)
    file(COPY ${trace_sdt_headers} DESTINATION "${BUILD_INCLUDE}/sys")
  elseif (NOT HAVE_SYS_SDT_H)
    unset(HAVE_SYS_SDT_H CACHE)
    message(FATAL_ERROR "USDT probes need sys/sdt.h. Install systemtap-sdt-dev (Debian) "
      "or systemtap-sdt-devel (Fedora), or pass -DTRACING=None.")
  endif()
endif()

# trace_shim(NAME [LOADER] SOURCE... DEFINE NAME...) covers the shared and static forms
# of a library or provider, as far as this build has them.
function(trace_shim NAME)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "LOADER" "" "DEFINE")
  foreach (target ${NAME} ${NAME}-static ${NAME}-rdmav${IBVERBS_PABI_VERSION})
    if (NOT TARGET ${target})
      continue()
    endif()
    target_include_directories(${target} PRIVATE "${TRACE_DIR}")
    if (NOT TRACE_HAS_SITES)
      continue()
    endif()

    set(sources ${ARG_UNPARSED_ARGUMENTS})
    get_target_property(type ${target} TYPE)
    if (ARG_LOADER AND TRACE_HAS_LOADER AND NOT type STREQUAL "STATIC_LIBRARY")
      list(APPEND sources libibverbs/trace_loader.c libibverbs/trace_mode.c)
      target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
    endif()
    list(TRANSFORM sources PREPEND "${TRACE_DIR}/")
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES
      COMPILE_DEFINITIONS _GNU_SOURCE COMPILE_OPTIONS "${TRACE_OWN_FLAGS}")
    target_compile_definitions(${target} PRIVATE ${ARG_DEFINE})
  endforeach()
endfunction()

trace_read_header(libibverbs/driver.h reg_mr_ex without)
trace_shim(ibverbs LOADER libibverbs/trace_hooks.c libibverbs/trace_private.c DEFINE ${without})
set_property(SOURCE "${TRACE_DIR}/libibverbs/trace_private.c" TARGET_DIRECTORY ibverbs
  PROPERTY INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/libibverbs")
trace_shim(rdmacm LOADER librdmacm/trace_addresses.c librdmacm/trace_calls.c
  librdmacm/trace_events.c librdmacm/trace_sites.c)
trace_read_header(libibumad/umad.h umad_open_smi_port without)
trace_shim(ibumad LOADER libibumad/trace_agents.c libibumad/trace_mads.c libibumad/trace_sites.c
  DEFINE ${without})

foreach (provider efa hns mlx4 mlx5 rxe)
  set(sources providers/${provider}/trace_sites.c)
  set(rows "${TRACE_DIR}/providers/${provider}/trace_calls.h")
  set(calls "")
  if (EXISTS "${rows}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${rows}")
    file(STRINGS "${rows}" calls REGEX "^CALL")
    list(TRANSFORM calls REPLACE "^[^,]*,[^,]*, ([a-z0-9_]+),.*" "\\1")
    list(APPEND sources providers/${provider}/trace_calls.c)
  endif()
  trace_read_provider(${provider} without ${calls})
  trace_shim(${provider} ${sources} DEFINE ${without})
endforeach()
