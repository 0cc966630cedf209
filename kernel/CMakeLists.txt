# For add_subdirectory(), FetchContent with SOURCE_SUBDIR kernel, or cmake --install. Link to
# unmux::unmux, which is shared if BUILD_SHARED_LIBS is set.
cmake_minimum_required(VERSION 3.14...3.31)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS unmux.h)
file(STRINGS unmux.h release REGEX "define UNMUX_RELEASE_")
string(REGEX REPLACE ".* as.([0-9]+), ([0-9]+), ([0-9]+).*" "\\1.\\2.\\3" VERSION "${release}")
# Not project(VERSION), which would become the version of a parent that has none.
project(unmux LANGUAGES C)
string(REGEX REPLACE "[.][0-9]+$" "" soversion ${VERSION})

add_library(unmux unmux.c unmux_drain.c unmux_lines.c unmux_pump.c unmux_queue.c unmux_split.c
            unmux_time.c)
add_library(unmux::unmux ALIAS unmux)
target_include_directories(unmux PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(unmux PRIVATE c_std_99)
set_target_properties(unmux PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(BUILD_SHARED_LIBS)
  set_target_properties(unmux PROPERTIES VERSION ${VERSION} SOVERSION ${soversion}
                        C_VISIBILITY_PRESET default WINDOWS_EXPORT_ALL_SYMBOLS ON)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(unmux PRIVATE LINKER:-Bsymbolic-functions
                        "LINKER:--version-script=${PROJECT_SOURCE_DIR}/packaging/exports.map")
  endif()
endif()

# A parent project installs only what its programs need in order to run.
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  if(BUILD_SHARED_LIBS)
    install(TARGETS unmux LIBRARY NAMELINK_SKIP)
  endif()
  return()
endif()

include(GNUInstallDirs)
file(GLOB headers *.h)
install(FILES ${headers} TYPE INCLUDE)
install(TARGETS unmux EXPORT unmux-config INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT unmux-config NAMESPACE unmux:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/unmux)
configure_file(packaging/unmux-config-version.cmake.in unmux-config-version.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/unmux-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/unmux)

foreach(folder LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH ${folder} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${folder}})
  string(PREPEND ${folder} [[${prefix}/]])
endforeach()
if(BUILD_SHARED_LIBS AND NOT CMAKE_SKIP_INSTALL_RPATH AND NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  set(RPATH [[-Wl,-rpath,"${libdir}"]])
endif()
# The prefix is left for a second pass, since `cmake --install --prefix` can change it.
set(PREFIX [[@PREFIX@]])
configure_file(packaging/unmux.pc.in unmux.pc.in @ONLY)
install(CODE "set(pc [[${PROJECT_BINARY_DIR}/unmux.pc]])")
install(CODE [[get_filename_component(PREFIX "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
               configure_file("${pc}.in" "${pc}" @ONLY)]])
install(FILES ${PROJECT_BINARY_DIR}/unmux.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
