# With build/python in PYTHONPATH, the package in the checkout uses this build's libraries.
# A wheel is made by scikit-build-core, which installs this project inside the package.

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/iotide ${PROJECT_BINARY_DIR}/python/iotide SYMBOLIC)

add_library(iotide_capsule MODULE python/capsule.c)
target_include_directories(iotide_capsule PRIVATE include)
if(SKBUILD)
  install(TARGETS iotide_capsule DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
