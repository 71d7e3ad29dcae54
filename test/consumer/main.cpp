#include <cstdio>
#include <exception>

#include "products.hpp"

int main() try { std::puts(report_on_products().c_str()); } catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
