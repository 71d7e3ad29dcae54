// Stands in for product.cpp when WEFT_CUBLAS is off. Callers already have a path for the products that cuBLAS declines.
#include "weft/library/blas.hpp"

namespace weft::detail {

bool try_blas(call& /*caller*/, const blas_product& /*product*/) { return false; }

}  // namespace weft::detail
