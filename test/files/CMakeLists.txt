# The file formats against the outside: NumPy and SciPy read what Weft saves, and libFuzzer writes what it loads.
add_executable(weft_samples samples.cpp)
target_link_libraries(weft_samples PRIVATE weft::weft)
target_compile_options(weft_samples PRIVATE -O0)
weft_warnings(weft_samples)
add_test(NAME files.python
  COMMAND env python3 ${CMAKE_CURRENT_SOURCE_DIR}/open_in_python.py $<TARGET_FILE:weft_samples>)
set_tests_properties(files.python PROPERTIES SKIP_RETURN_CODE 77)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  # The library's own readers report their coverage, which spares compiling them again.
  file(GLOB readers ${PROJECT_SOURCE_DIR}/lib/files/*.cpp)
  set_property(SOURCE ${readers} TARGET_DIRECTORY weft APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  foreach(format npy mtx)
    add_executable(fuzz_${format} fuzz.cpp)
    target_compile_definitions(fuzz_${format} PRIVATE FUZZ_NPY=$<STREQUAL:${format},npy>)
    target_link_libraries(fuzz_${format} PRIVATE weft::weft -fsanitize=fuzzer)
    weft_warnings(fuzz_${format})
    add_dependencies(unit_tests fuzz_${format} weft_samples)
    add_test(NAME files.fuzz_${format}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz ${PROJECT_BINARY_DIR} ${format} -seed=1 -runs=20000)
    set_tests_properties(files.fuzz_${format} PROPERTIES LABELS "unit;fuzz")
  endforeach()
endif()
