set(SLEEF_INSTALL_DIR ${PROJECT_BINARY_DIR}/third_party/install/sleef)
ExternalProject_Add(
  extern_sleef
  SOURCE_DIR ${PROJECT_SOURCE_DIR}/third_party/sleef
  CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=${SLEEF_INSTALL_DIR} -DCMAKE_POSITION_INDEPENDENT_CODE=ON
  BUILD_BYPRODUCTS ${SLEEF_INSTALL_DIR}/lib/libsleef.a)

add_library(sleef STATIC IMPORTED GLOBAL)
set_target_properties(sleef PROPERTIES IMPORTED_LOCATION ${SLEEF_INSTALL_DIR}/lib/libsleef.a)
add_dependencies(sleef extern_sleef)
