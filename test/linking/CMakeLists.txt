# Two shared libraries with a copy of Weft each, and a program that has none.
foreach(side 1 2)
  add_library(side_${side} MODULE)
  weft_sources(side_${side} side.cu)
  target_compile_definitions(side_${side} PRIVATE SIDE=${side})
  target_link_libraries(side_${side} PRIVATE weft::weft)
  weft_warnings(side_${side})
  if(WEFT_BACKEND STREQUAL cpu)
    target_compile_options(side_${side} PRIVATE -O0)
  endif()
endforeach()

add_executable(load_both load_both.cpp)
target_compile_features(load_both PRIVATE cxx_std_20)
target_link_libraries(load_both PRIVATE ${CMAKE_DL_LIBS})
weft_warnings(load_both)

# `global` binds symbols across the two, as linking both to the program would.
foreach(scope local global)
  add_test(NAME linking.${scope} COMMAND load_both ${scope} $<TARGET_FILE:side_1> $<TARGET_FILE:side_2>)
  set_tests_properties(linking.${scope} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()

add_library(same_name_second OBJECT same_name.cpp)
target_compile_definitions(same_name_second PRIVATE SECOND)
target_compile_options(same_name_second PUBLIC -O0)  # So that only the linker decides which body is called.
target_link_libraries(same_name_second PUBLIC weft::weft)
add_executable(same_name same_name.cpp)
target_link_libraries(same_name PRIVATE same_name_second)
add_test(NAME linking.same_name COMMAND same_name)
set_tests_properties(linking.same_name PROPERTIES SKIP_RETURN_CODE 77)
