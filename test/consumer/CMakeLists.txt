# A user's project. It sets no flag of its own, and does not enable CUDA but for the files in mixed/.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY ${URL} GIT_TAG v${VERSION})
  include(settings.cmake)
  read_settings(before)
  FetchContent_MakeAvailable(weft)
  require_same_settings(before)
else()
  find_package(weft ${VERSION} EXACT REQUIRED)
endif()

add_library(products SHARED products.cpp)
target_link_libraries(products PRIVATE weft::weft)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE products)

add_subdirectory(mixed)
