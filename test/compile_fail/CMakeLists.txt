# The compilers are called directly and not through the build tool, so that these tests can run in parallel.
set(flags -std=c++20
  "-I$<JOIN:$<TARGET_PROPERTY:weft,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
  "-D$<JOIN:$<TARGET_PROPERTY:weft,INTERFACE_COMPILE_DEFINITIONS>,$<SEMICOLON>-D>")
set(header ${CMAKE_CURRENT_BINARY_DIR}/precompiled.hpp)
set(cxx ${CMAKE_CXX_COMPILER} ${OpenMP_CXX_FLAGS} -include ${header} -x c++ -fsyntax-only)
set(optimising_cxx ${CMAKE_CXX_COMPILER} ${OpenMP_CXX_FLAGS} -x c++ -O1 -S -o /dev/null)
set(nvcc ${CMAKE_CUDA_COMPILER} --extended-lambda --expt-relaxed-constexpr -arch=sm_80 -ptx -o /dev/null)

# The cuda back end has too few such tests to repay a precompiled header, so there it is empty.
file(CONFIGURE OUTPUT ${header} CONTENT "#ifdef WEFT_BACKEND_CPU\n#include <weft/weft.hpp>\n#endif\n")
add_test(NAME compile_fail.precompile COMMAND_EXPAND_LISTS
  COMMAND ${CMAKE_CXX_COMPILER} ${OpenMP_CXX_FLAGS} "${flags}" -x c++-header ${header} -o ${header}.gch)
set_tests_properties(compile_fail.precompile PROPERTIES LABELS compile_fail FIXTURES_SETUP precompiled)

# An empty `words` means that the file must compile.
function(mistake name compiler words)
  string(TOLOWER compile_fail.${name} test)
  add_test(NAME ${test} COMMAND_EXPAND_LISTS
    COMMAND ${${compiler}} "${flags}" -D${name} ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cu)
  set_tests_properties(${test} PROPERTIES LABELS compile_fail FIXTURES_REQUIRED precompiled)
  if(words)
    set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${words}")
  endif()
endfunction()

mistake(NO_MISTAKE cxx "")
if(WEFT_BACKEND STREQUAL cpu)
  mistake(HOST_VECTOR cxx "to_device")
  mistake(HOST_ARRAY cxx "to_device")
  mistake(HOST_IN_A_VIEW cxx "to_device")
  mistake(WRONG_RANK cxx "the ranks differ")
  mistake(READ_ONLY_OUTPUT cxx "this output is read-only")
  mistake(WRONG_SIGNATURE cxx "the functor cannot be called with these elements")
  mistake(FUNCTION_POINTER cxx "wrap it in a lambda")
  mistake(NUMBER_TO_STRUCT cxx "only a struct.s first member")
  mistake(MODULAR_FLOATS cxx "modular needs integer elements")
  mistake(DISTANCE_OF_MIXED_SIGNS cxx "convert one operand")
  mistake(NO_CLOSURE cxx "this semiring has no closure")
  mistake(POWER_WITHOUT_ONE cxx "needs the semiring.s one")
  mistake(WRONG_THREAD_COUNT cxx "as many threads as the block has")
  mistake(TILE_TOO_LARGE cxx "use smaller tiles")
  mistake(CONSTANT_TILE_INDEX cxx "this constant index is out of range")
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    mistake(LITERAL_SLOT optimising_cxx "this constant index is out of range")
  endif()
else()
  mistake(LAMBDA_WITHOUT_NVCC cxx "use nvcc")
  mistake(LAMBDA_WITHOUT_RETURN_TYPE nvcc "must state its return type")
  mistake(HOST_ONLY_FUNCTOR nvcc "calling a __host__ function")
  mistake(CONSTANT_SLOT nvcc "this constant index is out of range")
endif()
