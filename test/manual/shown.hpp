// Values as the manual's comments write them: spaces within a row, commas between rows, and "and" between values.
#pragma once

#include <boost/test/unit_test.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "weft/weft.hpp"

namespace manual {

template <class X>
std::string shown(const X& x) {
  std::ostringstream out;
  if constexpr (weft::vector_like<X>) {
    out << weft::as_matrix(x, 1, static_cast<weft::index>(x.size()));  // A thrust::device_vector has no <<.
  } else {
    out << x;
  }
  std::string text;
  for (const char c : out.str()) text += c == '\n' ? std::string(", ") : std::string(1, c);
  return text;
}

template <class T>
std::string shown(const std::vector<T>& x) {
  return shown(weft::to_device(x));
}

template <class X, class Y>
std::string shown(const X& x, const Y& y) {
  return shown(x) + " and " + shown(y);
}

}  // namespace manual
