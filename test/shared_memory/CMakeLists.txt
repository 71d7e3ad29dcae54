# A kernel of over 99 KiB of shared memory does not compile with the library's own definitions, and does with a user's.
function(compile_with test definitions)
  add_test(NAME ${test} COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --extended-lambda --expt-relaxed-constexpr -arch=sm_80 -ptx -o /dev/null
      "-I$<JOIN:$<TARGET_PROPERTY:weft,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
      "-D$<JOIN:$<TARGET_PROPERTY:weft,${definitions}>,$<SEMICOLON>-D>"
      ${CMAKE_CURRENT_SOURCE_DIR}/large_block.cu)
endfunction()

compile_with(shared_memory.limited_in_the_library COMPILE_DEFINITIONS)
set_tests_properties(shared_memory.limited_in_the_library PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*99 KiB")
compile_with(shared_memory.not_limited_for_users INTERFACE_COMPILE_DEFINITIONS)
