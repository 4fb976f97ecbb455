# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Every folder here that has a CMakeLists.txt is part of the build.
file(GLOB lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
enable_testing()
foreach(list IN LISTS lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
