// A `coordinate` file as compressed rows.
#pragma once

#include "mtx_values.hpp"

namespace weft::detail::files {

/// Duplicates are summed at full width, and converted once.
loaded_entries read_mtx_entries(mtx_values& data, const entries_request& request);

}  // namespace weft::detail::files
