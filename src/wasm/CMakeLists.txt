# Builds the analysis as WebAssembly, for the one-file report. The program embeds it.
find_program(WASM_COMPILER clang)
if(NOT WASM_COMPILER)
  message(FATAL_ERROR "clang is needed to build the analysis as WebAssembly; ./dev build installs it.")
endif()
set(WASM_FLAGS --target=wasm32-wasi CACHE STRING "How clang targets WASI; add --sysroot if need be")
set(WASM_COMPILE ${WASM_COMPILER} ${WASM_FLAGS} -O2 -mbulk-memory -msign-ext -mnontrapping-fptoint
    -ftls-model=local-exec)

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.c "#include <stdio.h>\nint main(void) { puts(\"\"); }\n")
execute_process(COMMAND ${WASM_COMPILE} -O0 probe.c -o probe.wasm RESULT_VARIABLE failed
                ERROR_VARIABLE complaint WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(failed)
  message(FATAL_ERROR "clang cannot build WebAssembly. It needs lld, wasi-libc and its own runtime "
                      "for wasm32 (in Debian, libclang-rt-dev-wasm32); ./dev build installs them.\n"
                      "${complaint}")
endif()

set(folders base model analysis query api wasm)
list(TRANSFORM folders REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
get_directory_property(warnings COMPILE_OPTIONS)
foreach(source ${sources})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/src ${source})
  string(MAKE_C_IDENTIFIER ${name} object)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${object}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${WASM_COMPILE} ${warnings} -std=gnu17 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src
            -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building ${name} as WebAssembly")
  list(APPEND objects ${object})
endforeach()

# With the stack first, its overflow traps instead of running into the data.
add_custom_command(
  OUTPUT ${VIEWER_ANALYSIS}
  COMMAND ${WASM_COMPILER} ${WASM_FLAGS} -mexec-model=reactor ${objects} -lc-printscan-long-double
          -Wl,--strip-all,--stack-first,-z,stack-size=1048576
          -Wl,--export=report_open,--export=report_answer,--export=malloc,--export=free
          -o ${VIEWER_ANALYSIS}
  DEPENDS ${objects}
  COMMENT "Linking the analysis as WebAssembly")
add_custom_target(viewer-analysis DEPENDS ${VIEWER_ANALYSIS})

# Never built: it puts this folder's files into the list of commands that clang-tidy reads.
list(FILTER sources INCLUDE REGEX "/src/wasm/[^/]+$")
add_library(viewer-analysis-lint OBJECT EXCLUDE_FROM_ALL ${sources})
