# find_package(quern) gives quern::quern, which brings quern.h, and the program as QUERN_EXECUTABLE.
get_filename_component(_quern_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(QUERN_EXECUTABLE "${_quern_prefix}/bin/quern")
if(NOT TARGET quern::quern)
  add_library(quern::quern INTERFACE IMPORTED)
  set_target_properties(quern::quern PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_quern_prefix}/include")
endif()
unset(_quern_prefix)
