# Each unit/NAME_test.c is a GLib test program, each cli/NAME.bats drives the built quern, and each
# viewer/tests/NAME.test.mjs drives Chromium.
set(TEST_ENVIRONMENT
    "QUERN=$<TARGET_FILE:quern>"
    "QUERN_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
    "QUERN_PUBLIC_FILES=${PROJECT_SOURCE_DIR}/../shared/files/public")

# A suite's labels say in which builds ./dev test runs it: "sanitized", unless it is listed here.
# These test the translator, which no sanitizer sees, or the installation and the manual.
set(PLAIN_SUITES "^cli/(install|manual)$|^cli/count_(callgrind|generated|instructions|plt|random|repeatable|rules|signals\
|simulation|stacks|threads|transparency|workloads)$")
# These are cheap, and take the optimized build through the rest of the code.
set(TWICE_RUN_SUITES "^unit/|^cli/(count_errors|fuzz_seeds|public_files|view)$")
# These spend their time in compilers, which a second run would only repeat.
set(ONCE_RUN_SUITES "^unit/symbols_(lines|ranges)_test$")

# Costly suites start first, so that no core is left waiting for the last.
function(add_suite name cost)
  set(labels sanitized)
  if(name MATCHES "${PLAIN_SUITES}")
    set(labels plain)
  elseif(name MATCHES "${TWICE_RUN_SUITES}" AND NOT name MATCHES "${ONCE_RUN_SUITES}")
    list(APPEND labels plain)
  endif()
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" TIMEOUT 600
                       LABELS "${labels}" COST ${cost})
endfunction()

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS unit/support/*.c)
add_library(test-support STATIC ${SUPPORT_SOURCES})
target_link_libraries(test-support PUBLIC quern-core)
file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/*_test.c)
if(NOT HAS_TRANSLATOR)
  list(FILTER UNIT_TESTS EXCLUDE REGEX "/(evidence|unwind|x86_instructions)_test") # They know x86's instructions.
endif()
foreach(source ${UNIT_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test-support)
  add_suite(unit/${name} 1 ${name})
endforeach()

if(HAS_TRANSLATOR)
  file(GLOB X86_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/translator/x86/*.c)
  target_sources(x86_instructions_test PRIVATE ${X86_SOURCES})
endif()

file(GLOB CLI_TESTS CONFIGURE_DEPENDS cli/*.bats)
foreach(source ${CLI_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_suite(cli/${name} 2 bats --print-output-on-failure ${source})
endforeach()

# These compare real times, which a crowd blurs.
set_tests_properties(cli/sample_times cli/sample_stacks PROPERTIES PROCESSORS 2)
set_tests_properties(cli/heap_findings PROPERTIES RUN_SERIAL ON)

file(GLOB VIEWER_TESTS CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/viewer/tests/*.test.mjs)
foreach(source ${VIEWER_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_suite(viewer/${name} 3 ${NODE} ${source})
  # No sanitizer sees the file's WebAssembly, and these two are what differs between the hosts.
  if(QUERN_SANITIZE AND NOT name MATCHES "^(hosts|habits)$")
    set_property(TEST viewer/${name} APPEND PROPERTY ENVIRONMENT QUERN_FILE_TESTS=1)
  endif()
endforeach()

add_subdirectory(fuzz)
