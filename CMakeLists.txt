cmake_minimum_required(VERSION 3.20)
project(quern VERSION 0.1.0 DESCRIPTION "A profiler for native Linux programs" LANGUAGES C ASM)

option(QUERN_SANITIZE "Build the code outside the profiled process with ASan and UBSan" OFF)
option(QUERN_FUZZ "With QUERN_SANITIZE and clang, also instrument that code for libFuzzer" OFF)
option(QUERN_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
# Assertions stay on: a wrong figure is worse than a stop.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_FLAGS_RELEASE "-O2 -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE QUERN_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(QUERN_WERROR)
  add_compile_options(-Werror)
endif()
include_directories(src)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(zydis 4 REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  expat glib-2.0 libdeflate libdw libelf liblz4 liblzma libzstd yajl zlib)
find_package(BZip2 REQUIRED)
find_package(LibArchive REQUIRED) # For its headers: it is loaded only for a zip archive.
pkg_check_modules(MICROHTTPD REQUIRED libmicrohttpd) # Likewise: only for the server.
find_library(IBERTY iberty REQUIRED)
find_program(NODE node)
find_program(NPM npm)
if(NOT NODE OR NOT NPM)
  message(FATAL_ERROR "Node 18 or later and npm are needed to build the viewer; ./dev build installs them.")
endif()

# Everything outside the profiled process, less the command line.
set(CORE_FOLDERS base model analysis query api symbols formats record bench terminal)
list(TRANSFORM CORE_FOLDERS REPLACE "(.+)" "src/\\1/*.c" OUTPUT_VARIABLE CORE_PATTERNS)
file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS ${CORE_PATTERNS})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(HAS_TRANSLATOR ON)
else()
  list(FILTER CORE_SOURCES EXCLUDE REGEX "/src/record/heap/attach/")
endif()
add_library(quern-core STATIC ${CORE_SOURCES} src/preload/common/preloading.c
            src/preload/heap/routing.c)
target_link_libraries(quern-core PUBLIC PkgConfig::LIBRARIES BZip2::BZip2 Zydis::Zydis ${IBERTY}
                      Threads::Threads ${CMAKE_DL_LIBS} m)
# An empty array is a null pointer, and may be given to memcpy and its like, as C2y allows.
target_compile_options(quern-core PUBLIC -fno-delete-null-pointer-checks)
if(QUERN_SANITIZE)
  set(SANITIZERS -fsanitize=address,undefined -fno-sanitize=nonnull-attribute
      -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # At -O2 the checks take three times as long to compile.
  target_compile_options(quern-core PUBLIC ${SANITIZERS} -Og -g1)
  # Fixed addresses and a static UBSan spare a third of each start: fewer relocations, less to scan for leaks.
  target_link_options(quern-core PUBLIC ${SANITIZERS} -no-pie $<$<C_COMPILER_ID:GNU>:-static-libubsan>)
endif()
if(QUERN_FUZZ)
  target_compile_options(quern-core PUBLIC -fsanitize=fuzzer-no-link)
  target_compile_definitions(quern-core PUBLIC FUZZING)
endif()

if(HAS_TRANSLATOR)
  add_subdirectory(src/vdso)
endif()

# The viewer and what runs in the profiled process do not depend on the options, so a build can borrow them.
set(QUERN_BORROW_FROM "" CACHE PATH "Take the viewer and the translator from this other build folder")
if(QUERN_BORROW_FROM)
  set(VIEWER_PAGE ${QUERN_BORROW_FROM}/viewer/page.html)
  set(VIEWER_ANALYSIS ${QUERN_BORROW_FROM}/viewer/analysis.wasm)
  add_custom_target(viewer)
else()
  set(VIEWER_PAGE ${CMAKE_BINARY_DIR}/viewer/page.html)
  set(VIEWER_ANALYSIS ${CMAKE_BINARY_DIR}/viewer/analysis.wasm)
  set(VIEWER_NOTICES ${CMAKE_BINARY_DIR}/viewer/viewer-notices.txt)
  add_subdirectory(viewer)
  add_subdirectory(src/wasm)
  add_dependencies(viewer viewer-analysis)
endif()

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS src/cli/*.c src/serve/*.c)
list(FILTER CLI_SOURCES EXCLUDE REGEX "/main\\.c$")
add_library(quern-commands STATIC ${CLI_SOURCES})
add_dependencies(quern-commands viewer)
set_property(SOURCE src/serve/page.c PROPERTY OBJECT_DEPENDS ${VIEWER_PAGE} ${VIEWER_ANALYSIS})
set_property(SOURCE src/serve/page.c PROPERTY COMPILE_DEFINITIONS
             VIEWER_PAGE="${VIEWER_PAGE}" VIEWER_ANALYSIS="${VIEWER_ANALYSIS}")
target_include_directories(quern-commands SYSTEM PRIVATE ${MICROHTTPD_INCLUDE_DIRS})
target_link_libraries(quern-commands PUBLIC quern-core)
add_executable(quern src/cli/main.c)
target_link_libraries(quern PRIVATE quern-commands)
set_target_properties(quern PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# With this folder on PATH, quern answers in Valgrind's place.
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/quern/valgrind)
foreach(name valgrind callgrind_control)
  file(CREATE_LINK ../../../bin/quern ${CMAKE_BINARY_DIR}/libexec/quern/valgrind/${name} SYMBOLIC)
endforeach()

if(QUERN_BORROW_FROM AND HAS_TRANSLATOR)
  add_custom_target(translator ${CMAKE_COMMAND} -E copy_if_different
                    ${QUERN_BORROW_FROM}/libexec/quern/translator
                    ${QUERN_BORROW_FROM}/libexec/quern/heap.so
                    ${QUERN_BORROW_FROM}/libexec/quern/frames.so
                    ${QUERN_BORROW_FROM}/libexec/quern/sampler.so ${CMAKE_BINARY_DIR}/libexec/quern)
else()
  add_subdirectory(src/preload)
  add_dependencies(quern sampler frames heap)
endif()
if(HAS_TRANSLATOR)
  if(NOT QUERN_BORROW_FROM)
    add_subdirectory(src/translator)
  endif()
  add_dependencies(quern translator)
endif()
if(NOT QUERN_BORROW_FROM)
  add_subdirectory(packaging)
endif()

enable_testing()
add_subdirectory(tests)
