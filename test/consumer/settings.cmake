# Checks that a subproject leaves its parent as it found it.

# Sets `result` to "name=value" for each variable that decides how the parent's own targets are built.
function(read_settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(BUILD_|CPACK_|CMAKE_(BUILD|CXX|EXPORT|INSTALL_PREFIX|INTERPROC|POSITION))|LINKER_FLAGS|_OUTPUT_DIRECTORY$")
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    list(APPEND settings "${name}=${${name}}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

function(require_same_settings earlier)
  read_settings(changed)
  list(REMOVE_ITEM changed ${${earlier}})
  get_cmake_property(boost CACHE_VARIABLES)
  list(FILTER boost INCLUDE REGEX "B[Oo][Oo][Ss][Tt]")
  if(changed OR boost OR CMAKE_CUDA_ARCHITECTURES MATCHES "90a")
    message(FATAL_ERROR "Weft set: ${changed} ${boost} (architectures: ${CMAKE_CUDA_ARCHITECTURES})")
  endif()
endfunction()
