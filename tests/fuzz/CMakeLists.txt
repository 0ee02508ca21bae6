# The targets, driven by libFuzzer in a tree that is built for it, and otherwise by a list of files.
file(GLOB SOURCES CONFIGURE_DEPENDS *.c)
# Never built: it puts all of this folder's files into the list of commands that clang-tidy reads.
add_library(fuzz-lint OBJECT EXCLUDE_FROM_ALL ${SOURCES})
target_link_libraries(fuzz-lint PRIVATE quern-commands)
if(QUERN_FUZZ)
  set(PROGRAM quern-fuzz)
  list(FILTER SOURCES EXCLUDE REGEX "/replay\\.c$")
else()
  set(PROGRAM fuzz-replay)
  list(FILTER SOURCES EXCLUDE REGEX "/(libfuzzer|mutate_[a-z]+)\\.c$")
endif()
add_executable(${PROGRAM} ${SOURCES})
target_link_libraries(${PROGRAM} PRIVATE quern-commands)
target_link_options(${PROGRAM} PRIVATE -Wl,--wrap=profile_validate
                    $<$<BOOL:${QUERN_FUZZ}>:-fsanitize=fuzzer>)
set_target_properties(${PROGRAM} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
