# What all the public shared libraries have: versioned symbols, a soname, and a place in the prefix.

# No function is ever removed, so this does not follow the release's number.
set(IOTIDE_SOVERSION 0)

function(iotide_shared_library target exports)
  set(exports ${PROJECT_SOURCE_DIR}/${exports})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports} SOVERSION ${IOTIDE_SOVERSION})
  # In a wheel a link becomes a copy, so it has only the one that is preloaded.
  if(SKBUILD AND NOT target STREQUAL "iotide_shared")
    install(TARGETS ${target} LIBRARY NAMELINK_SKIP)
  else()
    install(TARGETS ${target})
  endif()
endfunction()
