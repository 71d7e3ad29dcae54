// Usage: load_both local|global FIRST SECOND. Passes a container between two libraries that each link Weft.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

#include "side.hpp"

namespace {

struct library : side {
  library(const char* path, int scope) : side{}, handle(dlopen(path, RTLD_NOW | scope)) {
    if (handle == nullptr) throw std::runtime_error(dlerror());
    reinterpret_cast<void (*)(side*)>(dlsym(handle, "describe"))(this);
  }

  void* handle;
};

void require_equal(int got, int wanted) {
  if (got != wanted) throw std::runtime_error("read " + std::to_string(got) + ", and not " + std::to_string(wanted));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: load_both local|global FIRST SECOND");
  const int scope = std::string_view(argv[1]) == "local" ? RTLD_LOCAL : RTLD_GLOBAL;
  const library first(argv[2], scope);
  const library second(argv[3], scope);
  if (!first.has_device()) return std::getenv("WEFT_REQUIRE_GPU") != nullptr ? EXIT_FAILURE : 77;

  void* const vector = first.make_zeros();
  for (const int round : {0, 1}) {  // In the first, loading kernels may wait.
    first.add_late(vector);
    require_equal(second.read(vector), 9 * round + 3);
    second.add_late(vector);
    require_equal(first.read(vector), 9 * round + 9);
  }

  second.spoil(vector);
  require_equal(first.read(vector), -1);
  require_equal(second.read(vector), 18);

  if (scope == RTLD_LOCAL) {
    first.add_by_namesake(vector);
    second.add_by_namesake(vector);
    require_equal(first.read(vector), 21);
  }

  dlclose(first.handle);
  second.add_late(vector);
  second.destroy(vector);
  void* const next = second.make_zeros();
  require_equal(second.read(next), 0);
  second.destroy(next);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "load_both: %s\n", failure.what());
  return EXIT_FAILURE;
}
