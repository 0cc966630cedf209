# For add_subdirectory(), or FetchContent with SOURCE_SUBDIR kernel. Link to unmux::unmux.
cmake_minimum_required(VERSION 3.14...3.31)
project(unmux LANGUAGES C)

add_library(unmux STATIC unmux.c unmux_drain.c unmux_lines.c unmux_pump.c unmux_queue.c
            unmux_split.c unmux_time.c)
add_library(unmux::unmux ALIAS unmux)
target_include_directories(unmux PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(unmux PRIVATE c_std_99)
set_target_properties(unmux PROPERTIES POSITION_INDEPENDENT_CODE ON)
