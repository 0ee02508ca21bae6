# These run inside the profiled process, so they are never sanitized. A signal may find a foreign FS
# base, where there is no stack canary and where lazy binding would fail.
file(GLOB SOURCES CONFIGURE_DEPENDS common/*.c sampler/*.c)
add_library(sampler MODULE ${SOURCES})
target_compile_options(sampler PRIVATE -O2 -g0 -fno-stack-protector -fvisibility=hidden
                       -ftls-model=initial-exec)
target_link_options(sampler PRIVATE -Wl,-z,now -Wl,-z,initfirst -Wl,-z,defs)
target_link_libraries(sampler PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(sampler PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/quern)
