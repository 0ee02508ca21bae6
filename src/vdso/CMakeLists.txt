add_library(vdso SHARED vdso.S)
set_target_properties(vdso PROPERTIES LINKER_LANGUAGE C NO_SONAME ON
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/vdso.ld)
target_link_options(vdso PRIVATE -nostdlib -s -Wl,-T,${CMAKE_CURRENT_SOURCE_DIR}/vdso.ld
                    -Wl,-soname,linux-vdso.so.1,--hash-style=both,--eh-frame-hdr,--build-id=none)

set(EMBEDDER ${CMAKE_SOURCE_DIR}/src/record/count/repeatable.c)
set(IMAGE ${CMAKE_CURRENT_BINARY_DIR}/libvdso.so)
add_dependencies(quern-core vdso)
set_source_files_properties(${EMBEDDER} TARGET_DIRECTORY quern-core PROPERTIES
                            OBJECT_DEPENDS ${IMAGE} COMPILE_DEFINITIONS VDSO_IMAGE="${IMAGE}")
