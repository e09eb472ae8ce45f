# libiotide_log.so: iotide/log.h.

file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c)
set(api_exports ${PROJECT_SOURCE_DIR}/src/api/exports.map)

add_library(iotide_log SHARED ${api_sources})
target_include_directories(iotide_log PUBLIC include)
target_link_libraries(iotide_log PRIVATE iotide_core Threads::Threads)
# Arrow's consumers keep pointers to its functions, so it is never unloaded.
target_link_options(iotide_log PRIVATE LINKER:--version-script=${api_exports},-z,nodelete,--as-needed)
if(NOT IOTIDE_SANITIZE AND NOT IOTIDE_FUZZ)
  target_link_options(iotide_log PRIVATE LINKER:-z,defs)
endif()
set_target_properties(iotide_log PROPERTIES LINK_DEPENDS ${api_exports})
# A wheel cannot hold links.
if(NOT SKBUILD)
  set_target_properties(iotide_log PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
endif()
install(TARGETS iotide_log)

file(WRITE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/pkgconfig/iotide-log.pc
     "libdir=\${pcfiledir}/..\n\nVersion: ${PROJECT_VERSION}\nName: iotide-log\n"
     "Description: Reads I/O logs and traces as Arrow tables\n"
     "Cflags: -I\${libdir}/../include\nLibs: -L\${libdir} -liotide_log\n")
