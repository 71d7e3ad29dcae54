# weft_sources(<target> <file>...) adds files to a target that links weft::weft. Its .cu files are compiled by nvcc
# under the cuda back end and by the C++ compiler under the cpu one, so one project builds with either.
function(weft_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  list(FILTER ARGN INCLUDE REGEX "\\.cu$")
  if(WEFT_BACKEND STREQUAL cpu AND ARGN)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()
