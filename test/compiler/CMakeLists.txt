# The run-time compiler, as far as it goes with no GPU. So this program runs even under WEFT_CHECK_ONLY.
add_executable(test_compiler compiler.cpp sample_calls.cpp)
target_include_directories(test_compiler SYSTEM PRIVATE ${WEFT_BOOST_INCLUDE_DIR})
target_link_libraries(test_compiler PRIVATE weft::weft)
target_compile_options(test_compiler PRIVATE -O0)
weft_warnings(test_compiler)

foreach(suite sample errors cache no_nvrtc)
  add_test(NAME compiler.${suite} COMMAND test_compiler --run_test=${suite})
  set_tests_properties(compiler.${suite} PROPERTIES LABELS compiler TIMEOUT 600)
endforeach()
set_tests_properties(compiler.sample PROPERTIES COST 100)
set_tests_properties(compiler.no_nvrtc PROPERTIES ENVIRONMENT WEFT_NVRTC=/no/such/libnvrtc.so)
