// The line that each call prints under WEFT_TRACE=1.
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>
#include <string_view>

#include "weft/core/call.hpp"

namespace weft::detail {
namespace {

const char* name_of(choice chosen) {
  switch (chosen) {
    case choice::library: return "library";
    case choice::custom: return "custom";
    case choice::portable: return "custom.portable";
    case choice::automatic: break;
  }
  return "automatic";
}

}  // namespace

bool tracing() {
  static const bool wanted = [] {
    const char* setting = std::getenv("WEFT_TRACE");
    return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
  }();
  return wanted;
}

void call::print_trace() const noexcept {
  try {
    std::string line = std::string("weft: ") + name_;
    for (int i = 0; i < shape_count_; ++i) line.append(i == 0 ? " " : ", ").append(to_string(shapes_[i]));
    line += std::string(" [") + name_of(choice_) + "]";
    for (int i = 0; i < step_count_; ++i) line += std::string(i == 0 ? " " : ", ") + steps_[i];
    std::fprintf(stderr, "%s%s\n", line.c_str(), step_count_ == 0 ? " nothing ran" : "");
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "weft: %s\n", name_);
  }
}

}  // namespace weft::detail
