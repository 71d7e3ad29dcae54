weft_program_group(any_example <iostream> <weft/weft.hpp>)

add_custom_target(examples)
file(GLOB files CONFIGURE_DEPENDS *.cpp *.cu)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  weft_program(example_${name} any_example ${file})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(examples example_${name})
endforeach()

if(WEFT_BUILD_TESTS)
  include(expected.cmake)
endif()
