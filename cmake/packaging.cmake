# What `cmake --install` and the Debian package hold, and the program for the relocatable tarball.

include(GNUInstallDirs)
install(TARGETS nightfix COMPONENT program)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT documents OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT documents)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT documents)
install(FILES data/skill/SKILL.md DESTINATION ${CMAKE_INSTALL_DATADIR}/nightfix/skill COMPONENT documents)

# Installs what the program prints for those arguments.
function(install_printed folder name)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:nightfix>\" ${ARGN} OUTPUT_FILE \"${PROJECT_BINARY_DIR}/${name}\"
                                COMMAND_ERROR_IS_FATAL ANY)" COMPONENT documents)
  install(FILES ${PROJECT_BINARY_DIR}/${name} DESTINATION ${folder} COMPONENT documents)
endfunction()
install_printed(${CMAKE_INSTALL_MANDIR}/man1 nightfix.1 manual)
install_printed(${CMAKE_INSTALL_DATADIR}/bash-completion/completions nightfix.bash "completions bash")
install_printed(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _nightfix "completions zsh")
install_printed(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d nightfix.fish "completions fish")

# Code that is compiled into the program. `scripts/bundle.sh` adds the licences of the shared libraries.
set(licences ${CMAKE_INSTALL_DOCDIR}/licences)
foreach(language python cpp)
  install(FILES ${NIGHTFIX_GRAMMARS}/${language}/LICENSE DESTINATION ${licences} RENAME tree-sitter-${language}
          COMPONENT documents)
endforeach()
foreach(package libexpected-dev libsqlitecpp-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${licences} RENAME ${package} COMPONENT documents
          OPTIONAL)
endforeach()

# Debian 12's libarchive and Expat call one function that glibc 2.35 lacks, so they are linked in with a stand-in.
# An RPATH, unlike a RUNPATH, serves the libraries' own needs too, and wins over the user's LD_LIBRARY_PATH.
add_executable(nightfix_portable EXCLUDE_FROM_ALL src/cli/main.cpp packaging/old_glibc.cpp)
set_target_properties(nightfix_portable PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib/nightfix")
target_link_options(nightfix_portable PRIVATE LINKER:--disable-new-dtags LINKER:--strip-all)
target_link_libraries(nightfix_portable PRIVATE nightfix_core -l:libarchive.a -l:libexpat.a
                      acl bz2 lz4 lzma nettle xml2 z zstd)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The nightfix developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "turns a CI failure report into verified commits")
set(CPACK_PACKAGE_DESCRIPTION "Reproduces a report's failing tests, finds their causes, and commits the fixes it can prove.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git, ca-certificates, libcurl4")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
