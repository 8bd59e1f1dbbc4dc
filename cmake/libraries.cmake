# The outside libraries, as the one target nightfix_libraries.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLiteCpp REQUIRED)
pkg_check_modules(packages REQUIRED IMPORTED_TARGET
                  expat gmime-3.0 gumbo icu-uc libarchive libcmark-gfm libcurl libhs libxxhash re2 tomlplusplus tree-sitter)
find_library(csv csv REQUIRED)
find_library(cmark_extensions cmark-gfm-extensions REQUIRED)

if(NOT EXISTS "${NIGHTFIX_GRAMMARS}/python/src/parser.c")
  message(FATAL_ERROR "The tree-sitter grammars are missing. Run ./dev build, which fetches them.")
endif()
add_library(grammars STATIC)
foreach(language python cpp)
  target_sources(grammars PRIVATE ${NIGHTFIX_GRAMMARS}/${language}/src/parser.c
                                  ${NIGHTFIX_GRAMMARS}/${language}/src/scanner.c)
endforeach()
set_target_properties(grammars PROPERTIES UNITY_BUILD OFF)

add_library(nightfix_libraries INTERFACE)
target_link_libraries(nightfix_libraries INTERFACE grammars PkgConfig::packages SQLiteCpp fmt::fmt Threads::Threads
                      ${csv} ${cmark_extensions})
target_link_options(nightfix_libraries INTERFACE LINKER:--as-needed)
