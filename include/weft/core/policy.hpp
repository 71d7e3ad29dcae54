// Policies: which implementation runs, on which stream, with scratch memory from where.
#pragma once

#include <cstddef>
#include <type_traits>

#include "weft/core/config.hpp"

namespace weft {

/// A source of scratch memory, for `policy.with(resource)`. Both calls are ordered on `stream`.
class memory_resource {
 public:
  virtual ~memory_resource() = default;

  /// Returns `bytes` of device memory aligned to 256, or throws.
  virtual void* allocate(std::size_t bytes, stream_t stream) = 0;

  /// Takes back memory that work already queued on `stream` may still be using.
  virtual void deallocate(void* memory, std::size_t bytes, stream_t stream) noexcept = 0;
};

/// The resource that policies start with: Weft's stream-ordered pool on the current device.
memory_resource& default_resource();

namespace detail {
enum class choice { library, custom, portable, automatic };
}

template <detail::choice Choice>
class basic_policy {
 public:
  static constexpr detail::choice choice = Choice;

  constexpr basic_policy() = default;
  constexpr basic_policy(stream_t stream, memory_resource* resource) : stream_(stream), resource_(resource) {}

  /// The same policy with all its work ordered on `stream`.
  [[nodiscard]] constexpr basic_policy on(stream_t stream) const { return {stream, resource_}; }

  /// The same policy with scratch memory from `resource`, which must outlive the calls.
  [[nodiscard]] constexpr basic_policy with(memory_resource& resource) const { return {stream_, &resource}; }

  /// The same policy, held to the kernels that run on every card.
  [[nodiscard]] constexpr basic_policy<detail::choice::portable> portable() const
    requires(Choice == detail::choice::custom || Choice == detail::choice::portable)
  {
    return {stream_, resource_};
  }

  constexpr stream_t stream() const { return stream_; }
  memory_resource& resource() const { return resource_ != nullptr ? *resource_ : default_resource(); }

 private:
  stream_t stream_ = nullptr;
  memory_resource* resource_ = nullptr;
};

/// Thrust and CUB pipelines, and cuBLAS for the products that it has.
inline constexpr basic_policy<detail::choice::library> library;

/// Weft's own kernels.
inline constexpr basic_policy<detail::choice::custom> custom;

/// The fastest path for the type, shape and card.
inline constexpr basic_policy<detail::choice::automatic> automatic;

template <class P>
concept policy = std::is_same_v<P, basic_policy<P::choice>>;

}  // namespace weft
