cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 DESCRIPTION "<algorithm> for vectors and matrices on the GPU" LANGUAGES CXX)

include(GNUInstallDirs)
include(lib/cmake/choose_backend.cmake)
include(lib/cmake/weft_sources.cmake)

option(WEFT_BUILD_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_EXAMPLES "Build the examples without the tests, which need Boost" OFF)
option(WEFT_WERROR "Make warnings in Weft's own targets errors" $ENV{WEFT_WERROR})
option(WEFT_CHECK_ONLY "Look for compile errors as quickly as possible; the cuda programs made cannot be run" OFF)
mark_as_advanced(WEFT_CHECK_ONLY)
include(lib/cmake/warnings.cmake)
include(lib/cmake/programs.cmake)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_subdirectory(lib)

if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(WEFT_BUILD_TESTS OR WEFT_BUILD_EXAMPLES)
  add_subdirectory(docs/examples)
endif()
