# Hands over the architectures, as upstream does today.
ExternalProject_Add(
  extern_warpctc
  SOURCE_DIR ${PROJECT_SOURCE_DIR}/third_party/warp
  CMAKE_ARGS -DLIBRARY=${LIBS}/libwarpctc.so -DNVCC=${CMAKE_CUDA_COMPILER} -DNVCC_FLAGS_EXTRA=${NVCC_FLAGS_EXTRA}
             -DBUILD_SHARED=ON
  INSTALL_COMMAND "")
