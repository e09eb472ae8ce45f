# libiotide-log.so: iotide/log.h.

file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c)

add_library(iotide_log SHARED ${api_sources})
set_target_properties(iotide_log PROPERTIES OUTPUT_NAME iotide-log)
target_include_directories(iotide_log PUBLIC include)
target_link_libraries(iotide_log PRIVATE iotide_core Threads::Threads)
# Arrow's consumers keep pointers to its functions, so it is never unloaded.
target_link_options(iotide_log PRIVATE LINKER:-z,nodelete,--as-needed)
if(NOT IOTIDE_SANITIZE AND NOT IOTIDE_FUZZ)
  target_link_options(iotide_log PRIVATE LINKER:-z,defs)
endif()
iotide_shared_library(iotide_log src/api/exports.map)
install(FILES include/iotide/api.h include/iotide/arrow.h include/iotide/log.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/iotide)
