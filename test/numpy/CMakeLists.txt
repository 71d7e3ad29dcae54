# Weft against NumPy and SciPy themselves: seeded random expressions, and the examples that have a twin.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()

set(source ${CMAKE_CURRENT_BINARY_DIR}/expressions.cpp)
add_custom_command(OUTPUT ${source} DEPENDS expressions.py VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/expressions.py ${source})
weft_program(numpy_expressions any_test ${source})
target_include_directories(numpy_expressions PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME numpy.expressions
  COMMAND env python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/agree.py $<TARGET_FILE:numpy_expressions>)
add_test(NAME numpy.twins
  COMMAND env python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/twins.py $<TARGET_FILE_DIR:example_heat> ${WEFT_TEST_DATA})
set_tests_properties(numpy.expressions numpy.twins PROPERTIES
  SKIP_RETURN_CODE 77 TIMEOUT 600 COST 60 ENVIRONMENT OMP_WAIT_POLICY=passive)
