# Each fuzz_NAME.c is a libFuzzer target, which scripts/fuzz builds and runs. Other builds of the
# tests only compile them, so that they cannot go stale.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz_*.c)
add_library(fuzz_harness OBJECT harness.c)
target_link_libraries(fuzz_harness PUBLIC iotide_core)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  if(IOTIDE_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE fuzz_harness)
endforeach()

foreach(name combine serialize summary text)
  target_sources(fuzz_summary PRIVATE ${PROJECT_SOURCE_DIR}/src/recorder/api/monitor/${name}.c)
endforeach()
