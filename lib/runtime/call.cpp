// What every call does. It is here, and not inline, to spare each user's file the compiling of it at every use.
#include "weft/detail/runtime/call.hpp"

#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::detail {

call::call(const char* name, choice chosen, stream_t stream, memory_resource& resource,
           std::initializer_list<extent> shapes)
    : name_(name), choice_(chosen), stream_(stream), resource_(resource), range_(name) {
  for (const extent& shape : shapes) shapes_[shape_count_++] = shape;
}

call::~call() {
  if (stream_ != nullptr) note_queued_work(stream_);
  if (tracing()) print_trace();
}

void call::took(const char* step) const {
  for (int i = 0; i < step_count_; ++i) {
    if (steps_[i] == step) return;
  }
  if (step_count_ < most_steps) steps_[step_count_++] = step;
}

scratch_bytes::scratch_bytes(const call& caller, index count, std::size_t size)
    : caller_(caller),
      bytes_(static_cast<std::size_t>(require_possible(caller.name(), vector_extent(count), size).cols) * size),
      data_(count > 0 ? caller.resource().allocate(bytes_, caller.stream()) : nullptr) {}

scratch_bytes::~scratch_bytes() {
  if (data_ != nullptr) caller_.resource().deallocate(data_, bytes_, caller_.stream());
}

}  // namespace weft::detail
