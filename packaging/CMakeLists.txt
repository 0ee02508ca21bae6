# What `cmake --install` and `cpack` put where. The program finds its helpers at ../libexec/quern, and
# no file names the prefix, so the tree can be moved.
install(TARGETS quern DESTINATION bin)
install(DIRECTORY ${CMAKE_BINARY_DIR}/libexec/quern DESTINATION libexec USE_SOURCE_PERMISSIONS)
install(FILES ../include/quern.h DESTINATION include)

include(CMakePackageConfigHelpers)
configure_file(quern.pc.in quern.pc @ONLY)
write_basic_package_version_file(quernConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/quern.pc DESTINATION share/pkgconfig)
install(FILES quernConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/quernConfigVersion.cmake
        DESTINATION share/cmake/quern)

install(FILES completions/quern.bash DESTINATION share/bash-completion/completions RENAME quern)
install(FILES completions/quern.fish DESTINATION share/fish/vendor_completions.d)
set(QUERN_ZSH_FOLDER share/zsh/site-functions CACHE STRING "Where zsh's completion is installed")
install(FILES completions/quern.zsh DESTINATION ${QUERN_ZSH_FOLDER} RENAME _quern)

install(FILES ../README.md ../LICENSE ${VIEWER_NOTICES} DESTINATION share/doc/quern)
install(FILES libraries.txt DESTINATION share/doc/quern/packaging) # Where the README links to.
install(FILES ../LICENSE DESTINATION share/doc/quern RENAME copyright)
install(FILES /usr/share/common-licenses/LGPL-2.1 DESTINATION share/doc/quern OPTIONAL)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/quern)

find_program(HELP2MAN help2man)
if(HELP2MAN)
  set(PAGES ${CMAKE_CURRENT_BINARY_DIR}/man1)
  add_custom_command(
    OUTPUT ${PAGES}/quern.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make_man_pages.sh ${PAGES} ${PROJECT_VERSION}
            ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:quern>
    DEPENDS quern make_man_pages.sh
    COMMENT "Writing the man pages")
  add_custom_target(man-pages ALL DEPENDS ${PAGES}/quern.1)
  install(DIRECTORY ${PAGES} DESTINATION share/man)
else()
  message(WARNING "There will be no man pages, as help2man is missing; ./dev build installs it.")
endif()

# Nothing is stripped: the agents' functions stand in stacks under their names.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The quern authors")
set(CPACK_PACKAGE_DESCRIPTION "Exact counts at near native speed, real time on and off the CPU, the heap,
and whether a change helped: one command, one file and one viewer.")
set(CPACK_ARCHIVE_FILE_NAME quern-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_FILE_NAME ${CPACK_ARCHIVE_FILE_NAME})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13, libmicrohttpd12") # They are loaded on demand.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libc6-dbg)
if(NOT HAS_TRANSLATOR)
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", valgrind")
endif()
include(CPack)
