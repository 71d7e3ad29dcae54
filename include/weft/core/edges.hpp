// What lies past the edge of a vector or matrix, for views::shift and correlate. A value may stand for either of these.
#pragma once

namespace weft {

/// The other side, as on a torus.
struct wrap_t {};
inline constexpr wrap_t wrap{};

/// The nearest element.
struct nearest_t {};
inline constexpr nearest_t nearest{};

}  // namespace weft
