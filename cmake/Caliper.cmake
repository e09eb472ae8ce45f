# Caliper's and Adiak's interfaces, for programs that are annotated for them. The headers have a
# folder of their own, so that only a build that asks for iotide-caliper finds them.

file(GLOB caliper_sources CONFIGURE_DEPENDS src/caliper/*.c src/cali_config/*.c)
foreach(name base/arena base/array base/buffer base/error base/fixed_text base/safe_text base/utf8
             spool/batch)
  list(APPEND caliper_sources src/${name}.c)
endforeach()
add_library(iotide_caliper SHARED ${caliper_sources})
set_target_properties(iotide_caliper PROPERTIES OUTPUT_NAME iotide-caliper C_VISIBILITY_PRESET hidden
                      INSTALL_RPATH "$ORIGIN")
target_include_directories(iotide_caliper PRIVATE src include include/iotide-caliper)
target_compile_definitions(iotide_caliper PRIVATE IOTIDE_CALIPER_LIBRARY)
target_compile_options(iotide_caliper PRIVATE -fno-plt -fno-semantic-interposition)
target_link_libraries(iotide_caliper PRIVATE iotide_shared Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(iotide_caliper PRIVATE LINKER:-z,nodelete,-z,defs,--as-needed)
install(TARGETS iotide_caliper)
install(DIRECTORY include/iotide-caliper TYPE INCLUDE)

# Writes the files for pkg-config and for find_package() under `folder`, which stands for the one
# with the libraries. `headers` is the way from there to the one with the headers.
function(iotide_describe_caliper folder headers)
  # libiotide.so must come before libc among the program's own libraries.
  set(libraries "-Wl,--push-state,--no-as-needed,-liotide-caliper,-liotide,--pop-state")
  file(WRITE ${folder}/pkgconfig/iotide-caliper.pc
       "libdir=\${pcfiledir}/..\n\nName: iotide-caliper\nVersion: ${PROJECT_VERSION}\n"
       "Description: Caliper's and Adiak's interfaces, recorded by iotide\n"
       "Cflags: -I\${libdir}/${headers}/iotide-caliper\n"
       "Libs: -L\${libdir} -Wl,-rpath,\${libdir} ${libraries}\n")
  foreach(pair "caliper;caliper" "adiak;adiak::adiak")
    list(GET pair 0 package)
    list(GET pair 1 target)
    file(WRITE ${folder}/iotide-caliper/${package}-config.cmake
         "get_filename_component(_iotide_lib \${CMAKE_CURRENT_LIST_DIR} DIRECTORY)\n"
         "get_filename_component(${package}_INCLUDE_DIR \${_iotide_lib}/${headers}/iotide-caliper ABSOLUTE)\n"
         "set(${package}_INCLUDE_DIRS \${${package}_INCLUDE_DIR})\n"
         "if(NOT TARGET ${target})\n  add_library(${target} INTERFACE IMPORTED)\n"
         "  set_target_properties(${target} PROPERTIES\n"
         "    INTERFACE_INCLUDE_DIRECTORIES \${${package}_INCLUDE_DIR}\n"
         "    INTERFACE_LINK_LIBRARIES \"-L\${_iotide_lib};-Wl,-rpath,\${_iotide_lib};${libraries}\")\n"
         "endif()\n")
  endforeach()
endfunction()

file(RELATIVE_PATH headers ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/include)
iotide_describe_caliper(${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${headers})
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
iotide_describe_caliper(${PROJECT_BINARY_DIR}/caliper-install ${headers})
install(DIRECTORY ${PROJECT_BINARY_DIR}/caliper-install/ DESTINATION ${CMAKE_INSTALL_LIBDIR})

# Only so that the linter knows their flags; their users build them through pkg-config.
add_library(caliper_users OBJECT EXCLUDE_FROM_ALL bench/caliper_cost.c)
target_include_directories(caliper_users PRIVATE include/iotide-caliper)
if(IOTIDE_TESTS)
  target_sources(caliper_users PRIVATE tests/caliper/programs/simulation.c)
endif()
