# Sets WEFT_BACKEND, and enables the CUDA language if it is `cuda`.
find_package(CUDAToolkit 13 REQUIRED)

if(CUDAToolkit_NVCC_EXECUTABLE)
  set(weft_default_backend cuda)
else()
  set(weft_default_backend cpu)
endif()
set(WEFT_BACKEND ${weft_default_backend} CACHE STRING "cuda, or cpu to run with no GPU")
set_property(CACHE WEFT_BACKEND PROPERTY STRINGS cuda cpu)
if(NOT WEFT_BACKEND MATCHES "^(cuda|cpu)$")
  message(FATAL_ERROR "WEFT_BACKEND is '${WEFT_BACKEND}'; it must be cuda or cpu")
endif()

if(WEFT_BACKEND STREQUAL cuda)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The PTX of 80 is what newer cards run, since 90a runs on Hopper alone.
    set(CMAKE_CUDA_ARCHITECTURES 80 90a-real)
  endif()
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
  enable_language(CUDA)
endif()
