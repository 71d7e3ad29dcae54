# A user's project: it finds an installed Weft, and sets no flag of its own.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
find_package(weft REQUIRED)
if(WEFT_BACKEND STREQUAL cuda)
  enable_language(CUDA)
endif()

function(part name file)
  add_library(${name} OBJECT)
  weft_sources(${name} ${file})
  target_compile_definitions(${name} PRIVATE PART=${name})
  target_link_libraries(${name} PUBLIC weft::weft)
endfunction()

part(plain plain.cpp)
part(older device.cu)
part(newer device.cu)
set_target_properties(older PROPERTIES CUDA_ARCHITECTURES 75-virtual)
set_target_properties(newer PROPERTIES CUDA_ARCHITECTURES 80-virtual)

# The linker keeps the first copy of a template that it meets, so both orders must be right.
add_executable(forwards $<TARGET_OBJECTS:plain> $<TARGET_OBJECTS:older> $<TARGET_OBJECTS:newer>)
add_executable(backwards $<TARGET_OBJECTS:newer> $<TARGET_OBJECTS:older> $<TARGET_OBJECTS:plain>)
foreach(program forwards backwards)
  target_link_libraries(${program} PRIVATE weft::weft)
endforeach()
