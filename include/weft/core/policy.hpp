// Policies: which implementation runs, on which stream, with scratch memory from where.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "weft/core/config.hpp"

namespace weft {

/// A source of scratch memory, for `policy.with(resource)`. Both calls are ordered on `stream`.
class memory_resource {
 public:
  constexpr virtual ~memory_resource() {}  // NOLINT(modernize-use-equals-default): g++ 12 defines that too late.

  /// Returns `bytes` of device memory aligned to 256, or throws.
  virtual void* allocate(std::size_t bytes, stream_t stream) = 0;

  /// Takes back memory that work already queued on `stream` may still be using.
  virtual void deallocate(void* memory, std::size_t bytes, stream_t stream) noexcept = 0;
};

/// The resource that policies start with: Weft's stream-ordered pool on the current device.
memory_resource& default_resource();

namespace detail {

enum class choice { library, custom, portable, automatic };

/// cuda::stream_ref and its like, known by their members so that no header is needed.
template <class Stream>
concept stream_holder = requires(const Stream& stream) {
  { stream.get() } -> std::same_as<stream_t>;
};

/// Another library's memory resource, by reference. It lives inside a policy, so that users need keep no adaptor alive.
class foreign_resource final : public memory_resource {
 public:
  struct operations {
    void* (*allocate)(void* resource, std::size_t bytes, stream_t stream);
    void (*deallocate)(void* resource, void* memory, std::size_t bytes, stream_t stream) noexcept;
  };

  constexpr foreign_resource() = default;
  constexpr foreign_resource(void* resource, const operations& how) : resource_(resource), how_(how) {}
  constexpr foreign_resource(const foreign_resource&) = default;
  constexpr foreign_resource& operator=(const foreign_resource&) = default;
  constexpr ~foreign_resource() override {}  // NOLINT(modernize-use-equals-default): g++ 12 defines that too late.

  constexpr bool empty() const { return resource_ == nullptr; }

  void* allocate(std::size_t bytes, stream_t stream) override { return how_.allocate(resource_, bytes, stream); }
  void deallocate(void* memory, std::size_t bytes, stream_t stream) noexcept override {
    how_.deallocate(resource_, memory, bytes, stream);
  }

 private:
  void* resource_ = nullptr;
  operations how_{};
};

/// Adapts a libcu++ resource. Its name tells anyone who has not included the header that defines it.
template <class Resource>
struct include_weft_interop_memory_resource_hpp;

}  // namespace detail

template <detail::choice Choice>
class basic_policy {
 public:
  static constexpr detail::choice choice = Choice;

  constexpr basic_policy() = default;
  constexpr basic_policy(stream_t stream, memory_resource* resource, const detail::foreign_resource& foreign = {})
      : stream_(stream), resource_(resource), foreign_(foreign) {}

  /// The same policy with all its work ordered on `stream`.
  [[nodiscard]] constexpr basic_policy on(stream_t stream) const { return {stream, resource_, foreign_}; }

  template <detail::stream_holder Stream>
  [[nodiscard]] constexpr basic_policy on(const Stream& stream) const {
    return on(stream.get());
  }

  /// The same policy with scratch memory from `resource`, which must outlive the calls.
  [[nodiscard]] constexpr basic_policy with(memory_resource& resource) const { return {stream_, &resource}; }

  /// The same for a libcu++ memory resource, which needs weft/interop/memory_resource.hpp.
  template <class Resource>
    requires(!std::is_convertible_v<Resource&, const memory_resource&>)
  [[nodiscard]] basic_policy with(Resource& resource) const {
    return {stream_, nullptr, detail::include_weft_interop_memory_resource_hpp<Resource>::adapt(resource)};
  }

  /// The same policy, held to the kernels that run on every card.
  [[nodiscard]] constexpr basic_policy<detail::choice::portable> portable() const
    requires(Choice == detail::choice::custom || Choice == detail::choice::portable)
  {
    return {stream_, resource_, foreign_};
  }

  constexpr stream_t stream() const { return stream_; }
  memory_resource& resource() const {
    if (!foreign_.empty()) return const_cast<detail::foreign_resource&>(foreign_);  // No call changes the adaptor.
    return resource_ != nullptr ? *resource_ : default_resource();
  }

 private:
  stream_t stream_ = nullptr;
  memory_resource* resource_ = nullptr;
  detail::foreign_resource foreign_;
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
