// The two questions of overlap that comparing spans cannot answer: what a functor reads, and what two outputs share.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "weft/core/errors.hpp"
#include "weft/detail/dispatch/functor_memory.hpp"

namespace weft::detail {
namespace {

bool is_near(std::uintptr_t address, address_range range, std::uintptr_t distance) {
  return (address >= range.first || range.first - address <= distance) &&
         (address <= range.end || address - range.end <= distance);
}

/// Whether a bare pointer may be used to reach `output`.
bool may_lead_to(const written_memory& output, std::uintptr_t address) {
  constexpr std::uintptr_t lowest_address = 1 << 16;
  constexpr std::uintptr_t largest_allocation = std::uintptr_t{1} << 38;
  constexpr std::uintptr_t largest_stack = 16 << 20;
  if (address < lowest_address) return false;
  // Only on the host can a functor follow a reference to a local variable, which may be a view of anything.
  const auto stack = reinterpret_cast<std::uintptr_t>(&address);
  if (!on_gpu && is_near(address, {stack, stack}, largest_stack)) return true;
  const bool bounds_known = output.allocation.first <= output.span.first && output.span.end <= output.allocation.end;
  if (!bounds_known) return is_near(address, output.span, largest_allocation);
  return output.allocation.first <= address && address < output.allocation.end;
}

/// The offsets 0, `step`, ..., `count` * `step`.
struct progression {
  index step;
  index count;
};

/// The sides of both regions, longest step first. Two sides whose sums leave no gap in the shorter step become one.
std::vector<progression> sides_of(const region& a, const region& b) {
  std::vector<progression> sides;
  for (const region& r : {a, b}) {
    if (r.shape.rows > 1 && r.row_step != 0) sides.push_back({std::abs(r.row_step), r.shape.rows - 1});
    if (r.shape.cols > 1 && r.col_step != 0) sides.push_back({std::abs(r.col_step), r.shape.cols - 1});
  }
  std::ranges::sort(sides, {}, &progression::step);
  std::vector<progression> joined;
  for (const progression& side : sides) {
    const auto finer = std::ranges::find_if(
        joined, [&](const progression& p) { return side.step % p.step == 0 && side.step / p.step <= p.count + 1; });
    if (finer == joined.end()) {
      joined.insert(joined.begin(), side);
    } else {
      finer->count += side.step / finer->step * side.count;
    }
  }
  return joined;
}

/// Whether one offset from each side can add up to something from `low` to `high`.
bool can_sum_to(std::span<const progression> sides, index low, index high) {
  if (high < 0) return false;
  if (low <= 0) return true;
  if (sides.empty()) return false;
  const auto [step, count] = sides.front();
  index divisor = step;
  index rest = 0;
  for (const progression& side : sides.subspan(1)) {
    divisor = std::gcd(divisor, side.step);
    rest += side.step * side.count;
  }
  if (high / divisor * divisor < low) return false;
  for (index n = ceil_div(max_of<index>(low - rest, 0), step); n <= min_of(count, high / step); ++n) {
    if (can_sum_to(sides.subspan(1), low - n * step, high - n * step)) return true;
  }
  return false;
}

}  // namespace

// Padding is searched with the rest, and whatever it holds the result of the call is the same.
#ifdef __clang__
[[clang::no_sanitize("memory")]]
#endif
bool has_address_of(const written_memory& output, const void* bytes, std::size_t size, std::size_t step) {
  constexpr std::size_t view_bytes = sizeof(marked_span) + sizeof(void*);
  const auto* const first = static_cast<const std::byte*>(bytes);
  for (std::size_t at = 0; at + sizeof(void*) <= size;) {
    std::uintptr_t word = 0;
    std::memcpy(&word, first + at, sizeof(word));
    if (word == marked_span::expected && at + view_bytes <= size) {
      marked_span view;
      std::memcpy(&view, first + at, sizeof(view));
      if (meet(view.span, output.span)) return true;
      at += view_bytes;
    } else {
      if (may_lead_to(output, word)) return true;
      at += step;
    }
  }
  return false;
}

void require_distinct_blocks(const char* call, const region& first, index count, index step) {
  require_distinct_elements(call, first);
  if (count < 2 || first.shape.size() == 0) return;
  // The first block must share nothing with the others. As below, the walks up from one and down from the other meet.
  std::vector<progression> sides = sides_of(first, first);
  const auto reach = static_cast<index>(span_of(first).end - span_of(first).first) - first.element_size;
  if (step != 0) sides.push_back({std::abs(step), count - 2});
  std::ranges::sort(sides, std::greater{}, &progression::step);
  if (!can_sum_to(sides, reach - std::abs(step), reach - std::abs(step))) return;
  throw value_error(std::string(call) + ": the output's blocks, which are " +
                    std::to_string(step / first.element_size) + " elements apart, overlap each other");
}

void require_separate(const char* call, const region& a, const region& b) {
  if (!may_meet(a, b)) return;
  // Count up from a's lowest element and down from b's highest. They share a byte if the two walks nearly close the
  // gap.
  const auto gap = static_cast<index>(span_of(b).end - span_of(a).first) - b.element_size;
  if (!can_sum_to(sides_of(a, b), gap - a.element_size + 1, gap + b.element_size - 1)) return;
  throw value_error(std::string(call) + ": the two outputs share an element; give each its own memory");
}

}  // namespace weft::detail
