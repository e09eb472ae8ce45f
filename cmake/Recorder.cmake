# The recorder: libiotide.so for preloading and linking, and libiotide.a for static programs.

file(GLOB_RECURSE recorder_sources CONFIGURE_DEPENDS src/recorder/*.c src/spool/*.c)
foreach(name base/fixed_text base/glob base/pagemap base/path base/proc base/sys base/ticks
             base/units base/url schema/layers)
  list(APPEND recorder_sources src/${name}.c)
endforeach()
find_package(Threads REQUIRED)

add_library(iotide_shared SHARED ${recorder_sources})
# Other libraries' calls are found through the loader, which a static program does not have.
list(FILTER recorder_sources EXCLUDE REGEX "/recorder/(foreign|layers/libraries)/")
add_library(iotide_static STATIC ${recorder_sources})
foreach(target iotide_shared iotide_static)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME iotide C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE src include)
  target_compile_definitions(${target} PRIVATE
                             IOTIDE_INSTALLED_COMMAND="${CMAKE_INSTALL_FULL_BINDIR}/iotide")
  # Programs pass NULL where libc's headers promise that they do not. libc's inline and checking
  # versions of its functions would clash with the wrappers, and musl lacks the latter.
  target_compile_options(${target} PRIVATE -fno-delete-null-pointer-checks -U_FORTIFY_SOURCE
                         -D__NO_INLINE__ -fno-plt -fno-tree-vectorize -ftls-model=initial-exec -fno-semantic-interposition)
endforeach()
target_compile_definitions(iotide_static PRIVATE IOTIDE_STATIC)
target_link_libraries(iotide_shared PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Bound at once, since lazy binding takes more stack than a small thread has.
target_link_options(iotide_shared PRIVATE LINKER:-z,now,-z,noseparate-code,-z,nodelete,-z,defs,-Bsymbolic,--as-needed)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(iotide_shared PRIVATE LINKER:--version-script=${exports})
set_target_properties(iotide_shared PROPERTIES LINK_DEPENDS ${exports})

add_library(iotide_record SHARED src/marker/record_from_start.c)
set_target_properties(iotide_record PROPERTIES OUTPUT_NAME iotide-record)

set_property(SOURCE src/recorder/binding.c APPEND PROPERTY OBJECT_DEPENDS
             ${PROJECT_SOURCE_DIR}/cmake/WritePkgConfig.cmake)
add_custom_command(
  TARGET iotide_static POST_BUILD
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DARCHIVE=$<TARGET_FILE:iotide_static>
          -DCC=${CMAKE_C_COMPILER} -DVERSION=${PROJECT_VERSION}
          -P ${PROJECT_SOURCE_DIR}/cmake/WritePkgConfig.cmake)

install(TARGETS iotide_shared iotide_static iotide_record)
install(DIRECTORY include/iotide TYPE INCLUDE)
install(FILES include/iotide.h TYPE INCLUDE)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/pkgconfig DESTINATION ${CMAKE_INSTALL_LIBDIR})
