# expected/ says what each example must print. Its figures come from closed forms or plain loops, and not from Weft.

# expect(<test> <program> <text> [INPUT <file>] [FAILS]): the output ends with <text>; with FAILS, the error does.
function(expect test program text)
  cmake_parse_arguments(PARSE_ARGV 3 arg FAILS INPUT "")
  set(status 0)
  if(arg_FAILS)
    set(status 1)
  endif()
  set(expected ${CMAKE_CURRENT_BINARY_DIR}/expected/${test}.txt)
  file(WRITE ${expected} "${text}")
  add_test(NAME example_${test} COMMAND ${CMAKE_COMMAND}
    -DPROGRAM=$<TARGET_FILE:example_${program}> -DPROBE=$<TARGET_FILE:example_which_device>
    -DINPUT=${arg_INPUT} -DSTATUS=${status} -DEXPECTED=${expected} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  set_tests_properties(example_${test} PROPERTIES
    SKIP_REGULAR_EXPRESSION "Skipped: " TIMEOUT 600 LABELS examples ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

file(GLOB expectations CONFIGURE_DEPENDS expected/*.cmake)
foreach(file IN LISTS expectations)
  include(${file})
endforeach()
