# Read by ctest. add_parts(<name> <program> <labels> <environment> [<property> <value>]...) adds the test <name>, and a
# test <name>.<path> for each case or suite with a precondition. So a skip shows as one, and hides no other case.
function(add_parts name program labels environment)
  execute_process(COMMAND "${program}" --list_parts OUTPUT_VARIABLE listed RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0 OR NOT listed MATCHES "\t")
    set(listed "\t*\n")  # Running the program shows what is wrong with it.
  endif()
  string(REGEX MATCHALL "[^\n]+" lines "${listed}")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^(.*)\t(.*)$" line "${line}")
    set(filter "${CMAKE_MATCH_2}")
    string(REGEX REPLACE "[.]$" "" test "${name}.${CMAKE_MATCH_1}")
    add_test("${test}" "${program}" "--run_test=${filter}")
    set_tests_properties("${test}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS "${labels}"
      ENVIRONMENT "${environment};NVIDIA_TF32_OVERRIDE=1;OMP_WAIT_POLICY=passive" ${ARGN})
  endforeach()
endfunction()
