# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The supported upstream releases, and getting one from Debian's source package.
# Also a script: cmake -DRDMA_CORE_VERSION=65.0 -DOUT=FOLDER -P cmake/Fetch.cmake
cmake_minimum_required(VERSION 3.21)

set(RDMA_CORE_VERSIONS 65.0 56.1)
set(RDMA_CORE_65.0_SUITES forky sid)
set(RDMA_CORE_65.0_SHA256 f6ba3d8b2c4aa334c5c883c1ad0772de339011123cff4fb1db32ae7a443fb7ca)
set(RDMA_CORE_56.1_SUITES trixie)
set(RDMA_CORE_56.1_SHA256 63ce7f2baa7242c2dbc76375dac957c420187dd27f8c5e148efc07971ee522a8)

function(trace_check_version VERSION WHAT)
  if (NOT VERSION IN_LIST RDMA_CORE_VERSIONS)
    list(JOIN RDMA_CORE_VERSIONS ", " supported)
    message(FATAL_ERROR "${WHAT}: rdma-core ${VERSION} is not supported. Choose one of: ${supported}")
  endif()
endfunction()

function(trace_cannot_fetch VERSION WHY)
  message(FATAL_ERROR "Cannot get rdma-core ${VERSION}: ${WHY}\n"
    "Download it from https://github.com/linux-rdma/rdma-core/releases "
    "and pass -DRDMA_CORE_SOURCE=TARBALL.")
endfunction()

# Downloads into STATE with an apt state of its own, so that the machine's
# settings stay as they are. The pinned checksum stands in for the signature,
# whose key an older system lacks.
function(trace_apt_source VERSION MIRROR SUITE STATE WHY)
  file(REMOVE_RECURSE "${STATE}")
  file(MAKE_DIRECTORY "${STATE}/lists/partial" "${STATE}/parts" "${STATE}/cache")
  file(WRITE "${STATE}/list" "deb-src [trusted=yes] ${MIRROR} ${SUITE} main\n")
  set(apt -o "Dir::Etc::sourcelist=${STATE}/list" -o "Dir::Etc::sourceparts=${STATE}/parts"
    -o "Dir::State::lists=${STATE}/lists" -o "Dir::Cache=${STATE}/cache")
  execute_process(COMMAND apt-get ${apt} -qq update OUTPUT_QUIET ERROR_VARIABLE errors)
  execute_process(COMMAND apt-cache ${apt} showsrc --only-source rdma-core
    OUTPUT_VARIABLE index ERROR_QUIET)
  # Any Debian revision will do: they share the tarball.
  if (index MATCHES "\nVersion: (${VERSION}-[^\n]+)")
    execute_process(COMMAND apt-get ${apt} -qq source --tar-only --download-only
      "rdma-core=${CMAKE_MATCH_1}" WORKING_DIRECTORY "${STATE}" OUTPUT_QUIET ERROR_VARIABLE errors)
  elseif (index)
    set(errors "Debian's ${SUITE} has another version")
  endif()
  string(STRIP "${errors}" errors)
  set(${WHY} "${errors}" PARENT_SCOPE)
endfunction()

function(trace_download VERSION TARBALL)
  execute_process(COMMAND apt-get indextargets --format "$(REPO_URI)" "Label: Debian"
    OUTPUT_VARIABLE mirrors ERROR_QUIET)
  if (NOT mirrors MATCHES "^[^\n]+")
    trace_cannot_fetch(${VERSION} "apt knows no Debian mirror here (on Debian, run apt-get update).")
  endif()
  set(mirror "${CMAKE_MATCH_0}")
  cmake_path(GET TARBALL FILENAME name)
  set(state "${TARBALL}.apt")
  foreach (suite ${RDMA_CORE_${VERSION}_SUITES})
    message(STATUS "Getting rdma-core ${VERSION} from Debian's ${suite}")
    trace_apt_source(${VERSION} "${mirror}" ${suite} "${state}" why)
    if (EXISTS "${state}/${name}")
      file(RENAME "${state}/${name}" "${TARBALL}")
      break()
    endif()
  endforeach()
  file(REMOVE_RECURSE "${state}")
  if (NOT EXISTS "${TARBALL}")
    trace_cannot_fetch(${VERSION} "the mirror does not serve it. ${why}")
  endif()
endfunction()

# Sets OUT to the checked tarball in FOLDER, which is downloaded only once.
function(trace_fetch VERSION FOLDER OUT)
  trace_check_version("${VERSION}" "-DRDMA_CORE_VERSION=${VERSION}")
  cmake_path(ABSOLUTE_PATH FOLDER)
  set(tarball "${FOLDER}/rdma-core_${VERSION}.orig.tar.gz")
  if (NOT EXISTS "${tarball}")
    trace_download(${VERSION} "${tarball}")
  endif()
  file(SHA256 "${tarball}" sum)
  if (NOT sum STREQUAL "${RDMA_CORE_${VERSION}_SHA256}")
    message(FATAL_ERROR "Wrong checksum: ${tarball} has SHA-256 ${sum}, "
      "not ${RDMA_CORE_${VERSION}_SHA256}. Delete it to download it again.")
  endif()
  set(${OUT} "${tarball}" PARENT_SCOPE)
endfunction()

if (CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  trace_fetch("${RDMA_CORE_VERSION}" "${OUT}" tarball)
endif()
