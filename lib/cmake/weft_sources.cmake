# weft_sources(<target> <file>...) adds files to a target that links weft::weft. Its .cu files are compiled by nvcc
# under the cuda back end and by the C++ compiler under the cpu one, so one project builds with either.
function(weft_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  list(FILTER ARGN INCLUDE REGEX "\\.cu$")
  if(WEFT_BACKEND STREQUAL cpu AND ARGN)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  elseif(ARGN)
    # CUDA would otherwise take the target's C++ standard, and nvcc has no C++23. It cannot be required, since CMake
    # 3.25.1 knows no flag for 20: weft::weft carries that.
    get_target_property(standard ${target} CUDA_STANDARD)
    if(NOT standard)
      set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED OFF)
    endif()
  endif()
endfunction()
