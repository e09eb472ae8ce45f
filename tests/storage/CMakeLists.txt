# Programs that use cuFile, libcurl and DAOS, and the stand-ins for what cannot run in a test.
find_package(PkgConfig QUIET)
library_program(lustre_stand_in lustre_stand_in.c fuse3)
library_program(curl_calls curl_calls.c libcurl)

foreach(name daos dfs)
  add_library(${name}_stand_in SHARED ${name}_stand_in.c)
  set_target_properties(${name}_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_link_libraries(dfs_stand_in PUBLIC daos_stand_in)
add_executable(daos_calls daos_calls.c)
set_target_properties(daos_calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
target_link_libraries(daos_calls PRIVATE dfs_stand_in)
