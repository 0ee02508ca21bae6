# Runs inside the profiled process, so it is never sanitized. Its signal handler runs on the
# program's FS base, where there may be no stack canary and where lazy binding would fail.
file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.c *.S)
add_executable(translator ${SOURCES} ../symbols/arithmetic_class.c ../preload/heap/outlet.c
               ../preload/heap/told_code.c)
target_compile_options(translator PRIVATE -fno-stack-protector -fcf-protection=none -fPIE)
# These run between the program's instructions, with its vector registers in place.
set_source_files_properties(simulation/caches.c simulation/replay.c simulation/miss.c data/misses.c
                            stacks/tree.c
                            PROPERTIES COMPILE_OPTIONS "-mgeneral-regs-only;-fno-builtin")
target_link_options(translator PRIVATE -pie -Wl,-z,now)
target_link_libraries(translator PRIVATE Zydis::Zydis)
set_target_properties(translator PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/quern)
