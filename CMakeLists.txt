cmake_minimum_required(VERSION 3.25)
file(STRINGS src/util/version.hpp version REGEX "kVersion")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(nightfix VERSION ${version} LANGUAGES C CXX)

option(NIGHTFIX_TESTS "Build the unit tests" ON)
option(NIGHTFIX_WERROR "Treat warnings as errors" OFF)
set(NIGHTFIX_GRAMMARS "" CACHE PATH "The folder into which `./dev build` unpacks the tree-sitter grammars")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/libraries.cmake)

add_library(nightfix_options INTERFACE)
target_include_directories(nightfix_options INTERFACE src)
target_compile_options(nightfix_options INTERFACE -Wall -Wextra -Wpedantic -Wshadow
                       $<$<BOOL:${NIGHTFIX_WERROR}>:-Werror>
                       # GCC 12 raises these falsely inside std::string, std::optional and std::vector.
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overflow
                       -Wno-array-bounds>)
target_link_libraries(nightfix_options INTERFACE nightfix_libraries)

file(GLOB_RECURSE data_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/data data/*)
list(FILTER data_files EXCLUDE REGEX "__pycache__")
list(TRANSFORM data_files PREPEND ${PROJECT_SOURCE_DIR}/data/ OUTPUT_VARIABLE data_paths)
add_custom_command(OUTPUT embedded.cpp DEPENDS ${data_paths} cmake/embed.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DDATA=${PROJECT_SOURCE_DIR}/data "-DNAMES=${data_files}"
                           -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

# In a unity build each folder is one unit, which compiles the libraries' templates once a folder.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.cpp)
list(REMOVE_ITEM sources src/cli/main.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "src/([^/]+)/.*" "\\1" folder ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_library(nightfix_core STATIC ${sources} embedded.cpp)
set_target_properties(nightfix_core PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(nightfix_core PUBLIC nightfix_options)
target_precompile_headers(nightfix_core PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <memory>
                          <optional> <set> <sstream> <string> <unordered_map> <variant> <vector> <fmt/format.h>
                          <nlohmann/json.hpp> <re2/re2.h> <tl/expected.hpp>)

add_executable(nightfix src/cli/main.cpp)
target_link_libraries(nightfix PRIVATE nightfix_core)
include(cmake/packaging.cmake)

if(NIGHTFIX_TESTS)
  find_package(GTest REQUIRED)
  find_library(rapidcheck rapidcheck REQUIRED)
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.cpp)
  add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_tests})
  set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(unit_tests PRIVATE -O0)
  target_link_libraries(unit_tests PRIVATE nightfix_core GTest::gmock GTest::gtest_main ${rapidcheck})
endif()

# Needs Clang; `./dev fuzz` sets the flags.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  list(FILTER sources INCLUDE REGEX "^src/(util|report)/")
  add_executable(fuzz_reports EXCLUDE_FROM_ALL tests/fuzz/reports.cpp ${sources} embedded.cpp)
  set_target_properties(fuzz_reports PROPERTIES UNITY_BUILD_MODE GROUP)
  target_link_libraries(fuzz_reports PRIVATE nightfix_options -fsanitize=fuzzer)
endif()

add_executable(search_simulation EXCLUDE_FROM_ALL bench/search_simulation.cpp src/diagnose/search.cpp
                                                  src/diagnose/belief.cpp)
target_compile_options(search_simulation PRIVATE -O2)
target_link_libraries(search_simulation PRIVATE nightfix_options)
