add_subdirectory(unit)
add_subdirectory(compile_fail)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/interop/CMakeLists.txt)
  add_subdirectory(interop)
endif()
if(WEFT_BACKEND STREQUAL cuda)
  add_subdirectory(bench)
endif()

# Installs the library, and builds and runs a separate project against that copy. A sanitized library needs its flags.
add_test(NAME consumer COMMAND ${CMAKE_COMMAND}
  -DWEFT_BUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/consumer
  -DCXX=${CMAKE_CXX_COMPILER} "-DCXX_FLAGS=${CMAKE_CXX_FLAGS}" -DNVCC=${CMAKE_CUDA_COMPILER}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.cmake)
set_tests_properties(consumer PROPERTIES SKIP_REGULAR_EXPRESSION "built, but not run" COST 100)
