// Evaluates an expression on the inputs in each folder of WEFT_TEST_INPUTS, and saves the result beside them.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "weft/weft.hpp"

namespace expressions {

using namespace weft;

inline auto stored(const auto& policy, const auto& from) {
  auto to = detail::make_result<value_t<decltype(from)>, rank_of<decltype(from)>>(from.shape());
  copy(policy, from, to);
  return to;
}

inline vector<float> in_order(vector<float> x) {
  sort(x);
  return x;
}

struct inputs {
  std::filesystem::path folder;
  matrix<float> a = load<float>(folder / "a.npy");
  matrix<float> b = load<float>(folder / "b.npy");
  matrix<float> w = load<float>(folder / "w.npy");
  matrix<int> p = load<int>(folder / "p.npy");
  matrix<int> q = load<int>(folder / "q.npy");
  vector<float> u = views::flatten(load<float>(folder / "u.npy"));
  vector<float> v = views::flatten(load<float>(folder / "v.npy"));
  weft::index r = a.rows();
  weft::index c = a.cols();

  template <class Result>
  void keep(int number, const Result& result) const {
    if constexpr (operand<Result>) {
      save(folder / (std::to_string(number) + ".npy"), result);
    } else {
      keep(number, vector<Result>{result});
    }
  }
};

}  // namespace expressions

#define WEFT_EXPRESSION(number, ...)                                                             \
  namespace expressions {                                                                        \
  struct of_##number : inputs {                                                                  \
    void run() const { keep(number, __VA_ARGS__); }                                              \
  };                                                                                             \
  BOOST_AUTO_TEST_CASE(expression_##number) {                                                    \
    for (const auto& set : std::filesystem::directory_iterator(std::getenv("WEFT_TEST_INPUTS"))) \
      BOOST_CHECK_NO_THROW(of_##number{{set.path()}}.run());                                     \
  }                                                                                              \
  }
