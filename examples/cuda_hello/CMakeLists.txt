# The build's environment names the compiler (CUDACXX), the GPUs (CUDAARCHS) and cuDNN (CUDNN_ROOT).
cmake_minimum_required(VERSION 3.25)
project(cuda_hello LANGUAGES CUDA)

find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ENV CUDNN_ROOT PATH_SUFFIXES include REQUIRED)
find_library(CUDNN_LIBRARY cudnn HINTS ENV CUDNN_ROOT PATH_SUFFIXES lib REQUIRED)

add_library(softmax MODULE src/softmax.cu)
target_include_directories(softmax SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(softmax PRIVATE ${CUDNN_LIBRARY})

# In any environment, pip's cuDNN is this package's neighbour.
set_target_properties(softmax PROPERTIES INSTALL_RPATH "$ORIGIN/../nvidia/cudnn/lib")
install(TARGETS softmax LIBRARY DESTINATION cuda_hello)
