#include <iostream>

#include "shared_call.hpp"

int main() try {
  std::cout << sum_of_square() << ' ' << older() << ' ' << newer() << '\n';
} catch (const std::exception& failure) {
  std::cout << failure.what() << '\n';
  return 1;
}
