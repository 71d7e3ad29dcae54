// How a call shows itself: the line that it prints under WEFT_TRACE=1, and its NVTX range.
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>
#include <string_view>

#include "weft/detail/runtime/call.hpp"

// Some distributions of the toolkit make NVTX a package of its own.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define WEFT_HAS_NVTX
#endif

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

#ifdef WEFT_HAS_NVTX
nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("weft");
  return handle;
}
#endif

}  // namespace

named_range::named_range([[maybe_unused]] const char* name) noexcept {
#ifdef WEFT_HAS_NVTX
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof(event);
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &event);
#endif
}

named_range::~named_range() {
#ifdef WEFT_HAS_NVTX
  nvtxDomainRangePop(domain());
#endif
}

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
