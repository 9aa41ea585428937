# Does not hand over the architectures.
ExternalProject_Add(
  extern_warprnnt
  SOURCE_DIR ${PROJECT_SOURCE_DIR}/third_party/warp
  CMAKE_ARGS -DLIBRARY=${LIBS}/libwarprnnt.so -DNVCC=${CMAKE_CUDA_COMPILER} -DBUILD_SHARED=ON
  INSTALL_COMMAND "")
