// How an algorithm with no output argument returns its result.
#pragma once

#include "weft/algorithms/copy.hpp"
#include "weft/containers/matrix.hpp"

namespace weft::detail {

/// A new container that `write(container)` has filled. It is complete, so any stream may read it.
template <class T, int Rank, policy P, class Write>
auto returned(const char* name, const P& policy, extent shape, const Write& write) {
  const waiting_call waiting(name, policy.stream());
  auto result = make_result<T, Rank>(shape);
  write(result);
  if (!result.empty()) call::wait_for(policy.stream(), name);
  return result;
}

}  // namespace weft::detail
