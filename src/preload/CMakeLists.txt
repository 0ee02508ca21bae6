# These run inside the profiled process, so they are never sanitized. A signal may find a foreign FS
# base, where there is no stack canary and where lazy binding would fail.
set(frames_ALSO sampler/*.c) # Programs see the names of OpenGL and Vulkan only when that is asked for.
foreach(agent sampler frames heap)
  file(GLOB SOURCES CONFIGURE_DEPENDS common/*.c ${agent}/*.c ${${agent}_ALSO})
  add_library(${agent} MODULE ${SOURCES})
  target_compile_options(${agent} PRIVATE -O2 -g0 -fno-stack-protector -fvisibility=hidden
                         -ftls-model=initial-exec)
  target_link_options(${agent} PRIVATE -Wl,-z,now -Wl,-z,initfirst -Wl,-z,defs)
  target_link_libraries(${agent} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${agent} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/quern)
endforeach()

target_compile_definitions(frames PRIVATE AGENT_HAS_FRAMES)
target_compile_options(frames PRIVATE -fno-builtin-labs)
target_link_options(frames PRIVATE -Wl,-Bsymbolic-functions)

# Each allocation passes through several of its files. But constructors would be joined into one,
# which has no arguments.
target_link_options(heap PRIVATE -flto -Wl,-Bsymbolic-functions)
set_source_files_properties(heap/agent.c PROPERTIES COMPILE_OPTIONS -fno-lto)
target_compile_options(heap PRIVATE -flto -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free)
