find_path(WEFT_BOOST_INCLUDE_DIR boost/test/included/unit_test.hpp REQUIRED HINTS ENV CPLUS_INCLUDE_PATH)
set(WEFT_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH "Real inputs; tests that read them skip without it")

add_library(test_runner STATIC main.cpp)
target_include_directories(test_runner SYSTEM PUBLIC ${WEFT_BOOST_INCLUDE_DIR})
target_link_libraries(test_runner PUBLIC weft::weft)
target_compile_definitions(test_runner PUBLIC BOOST_PP_VARIADICS=1)  # Boost 1.74 thinks that nvcc has none.
target_compile_options(test_runner PRIVATE -O0)
weft_warnings(test_runner)

weft_program_group(any_test <boost/mpl/list.hpp> <boost/test/unit_test.hpp> <random> <weft/weft.hpp>)
target_link_libraries(any_test PUBLIC test_runner)
if(WEFT_BACKEND STREQUAL cpu)
  target_compile_options(any_test PUBLIC -O0)  # These take longer to compile than to run.
endif()

# One program for each file. Those named gpu_* need the cuda back end, and kernel_* are what ThreadSanitizer runs.
add_custom_target(unit_tests)
add_custom_target(kernel_tests)
file(GLOB files CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER files EXCLUDE REGEX "/main.cpp$")
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  if((name MATCHES "^gpu_" AND WEFT_BACKEND STREQUAL cpu) OR (name MATCHES "^cpu_" AND WEFT_BACKEND STREQUAL cuda))
    continue()
  endif()
  weft_program(test_${name} any_test ${file})
  add_dependencies(unit_tests test_${name})
  if(WEFT_CHECK_ONLY)
    continue()
  endif()
  set(data ${WEFT_TEST_DATA})
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND NOT name MATCHES "^files_")
    set(data "")  # Computing on real inputs takes minutes there, and reaches no code that the small ones do not.
  endif()
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS unit
    ENVIRONMENT "WEFT_TEST_DATA=${data};NVIDIA_TF32_OVERRIDE=1;OMP_WAIT_POLICY=passive")
  if(name MATCHES "^gpu_(sizes|lines|tensor)$")
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK most_of_the_memory)
  endif()
  if(name MATCHES "^kernel_")
    add_dependencies(kernel_tests test_${name})
    set_property(TEST ${name} APPEND PROPERTY LABELS kernels)
    set_tests_properties(${name} PROPERTIES COST 50)  # They take the longest, so they start first.
  endif()
endforeach()

if(TEST gpu_memory)
  # The same again as on a card with no memory pools.
  foreach(name gpu_streams gpu_guest gpu_memory)
    add_test(NAME ${name}.no_pools COMMAND test_${name})
    set_tests_properties(${name}.no_pools PROPERTIES
      SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS unit ENVIRONMENT WEFT_MEMORY_POOL=0)
  endforeach()
  set_tests_properties(gpu_memory gpu_memory.no_pools PROPERTIES RUN_SERIAL ON)  # They take the whole card.
endif()
