# The tests and examples: programs of one file each, built so as to parse and compile as little as will do.

# weft_program_group(<group> <header>...) makes an object library. What it links and the options that it has, if they
# are PUBLIC, go to each program of the group, and its headers are precompiled for those that the C++ compiler builds.
function(weft_program_group group)
  file(CONFIGURE OUTPUT ${group}.cpp CONTENT "")
  add_library(${group} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${group}.cpp)
  target_link_libraries(${group} PUBLIC weft::weft)
  target_precompile_headers(${group} PRIVATE ${ARGN})
  weft_warnings(${group})
endfunction()

# weft_program(<target> <group> <file>) adds a program. Under WEFT_CHECK_ONLY it goes no further than
# the compiler's front end.
function(weft_program target group file)
  if(NOT WEFT_CHECK_ONLY)
    add_executable(${target})
  else()
    add_library(${target} OBJECT)
    if(file MATCHES "\\.cu$")
      set_target_properties(${target} PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90a-virtual)
      target_compile_options(${target} PRIVATE -fdevice-syntax-only)
    else()
      target_compile_options(${target} PRIVATE -fsyntax-only)
    endif()
  endif()
  if(WEFT_BACKEND STREQUAL cpu OR NOT file MATCHES "\\.cu$")
    target_precompile_headers(${target} REUSE_FROM ${group})
  endif()
  weft_sources(${target} ${file})
  target_link_libraries(${target} PRIVATE ${group})
  weft_warnings(${target})
endfunction()
