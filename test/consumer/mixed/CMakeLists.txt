# The same calls from a .cpp file, and from a .cu file built for two architectures.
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
set_target_properties(newer PROPERTIES CUDA_ARCHITECTURES 80-virtual)  # `older` has nvcc's default.

# The linker keeps the first copy of a template that it meets, so both orders must be right.
add_executable(forwards $<TARGET_OBJECTS:plain> $<TARGET_OBJECTS:older> $<TARGET_OBJECTS:newer>)
add_executable(backwards $<TARGET_OBJECTS:newer> $<TARGET_OBJECTS:older> $<TARGET_OBJECTS:plain>)
foreach(program forwards backwards)
  target_link_libraries(${program} PRIVATE weft::weft)
endforeach()

# These compile with the target's flags, and do not wait for the library.
set_target_properties(plain older PROPERTIES OPTIMIZE_DEPENDENCIES ON)
