file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
add_executable(weft_bench ${sources})
target_link_libraries(weft_bench PRIVATE weft::weft CUDA::cublas)
weft_warnings(weft_bench)
