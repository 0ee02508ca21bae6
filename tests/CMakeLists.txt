# Each unit/NAME_test.c is a GLib test program; each cli/NAME.bats drives the built quern.
set(TEST_ENVIRONMENT
    "QUERN=$<TARGET_FILE:quern>"
    "QUERN_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
    "QUERN_PUBLIC_FILES=${PROJECT_SOURCE_DIR}/../shared/files/public")

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS unit/support/*.c)
file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${UNIT_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} ${SUPPORT_SOURCES})
  target_link_libraries(${name} PRIVATE quern-core)
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" TIMEOUT 300)
endforeach()

file(GLOB X86_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/translator/x86/*.c)
target_sources(x86_instructions_test PRIVATE ${X86_SOURCES})

file(GLOB CLI_TESTS CONFIGURE_DEPENDS cli/*.bats)
foreach(source ${CLI_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME cli/${name} COMMAND bats --print-output-on-failure ${source})
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" TIMEOUT 600)
endforeach()

# Each viewer/tests/NAME.test.mjs drives Chromium. No sanitized code runs in the one-file report.
if(QUERN_SANITIZE)
  list(APPEND TEST_ENVIRONMENT QUERN_HOSTS=served)
endif()
file(GLOB VIEWER_TESTS CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/viewer/tests/*.test.mjs)
foreach(source ${VIEWER_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME viewer/${name} COMMAND ${NODE} ${source})
  set_tests_properties(viewer/${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" TIMEOUT 600)
endforeach()
add_subdirectory(fuzz)
