execute_process(COMMAND git submodule update --init third_party/pocketfft WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Failed to sync submodule")
endif()

if(WITH_GPU AND NOT APPLE)
  include(cmake/external/warpctc.cmake)
  include(cmake/external/warprnnt.cmake)
endif()
include(cmake/external/sleef.cmake)

if(WITH_GPU
   AND NOT WIN32
   AND NOT APPLE)
  if(${CMAKE_CUDA_COMPILER_VERSION} GREATER_EQUAL 12.3)
    # For Hopper alone, so it is dead on a GB10.
    add_custom_command(
      OUTPUT ${LIBS}/libflashattnv3.so
      COMMAND ${CMAKE_CUDA_COMPILER} -gencode arch=compute_90a,code=sm_90a -shared -Xcompiler=-fPIC ${KERNEL}
              -o ${LIBS}/libflashattnv3.so)
    add_custom_target(flashattn DEPENDS ${LIBS}/libflashattnv3.so)
    add_dependencies(extern_warpctc flashattn)
    list(APPEND libraries flashattnv3)
  endif()
endif()
