# Finds what weft::weft links, for this build and for an installed copy alike.
find_package(CUDAToolkit 13 REQUIRED)
find_package(Threads REQUIRED)
find_path(WEFT_CCCL_INCLUDE_DIR cub/version.cuh REQUIRED NO_DEFAULT_PATH
  PATHS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl DOC "The headers of Thrust, CUB and libcu++")
if(WEFT_BACKEND STREQUAL cpu)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
endif()

# The toolkit's headers as system headers, with no CUDA library: the cpu back end needs them too.
if(NOT TARGET weft::toolkit_headers)
  add_library(weft::toolkit_headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(weft::toolkit_headers INTERFACE ${WEFT_CCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
endif()
