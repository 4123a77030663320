#pragma once

#include <brisant/memory/buffer.hpp>

#include "mesh/domain.hpp"

namespace brisant {

/// Components of doubles on a block and its ghost layers, laid out as the domain's Layout says.
class Field {
 public:
  /// The values start undefined.
  Field(const Domain& domain, int components, runtime::MemoryResource resource, runtime::Source source)
      : stride_(domain.layout.component_stride),
        buffer_(domain.queue, components * stride_, resource, source) {}

  double* component(int index) const { return buffer_.data() + index * stride_; }
  const runtime::Buffer<double>& buffer() const { return buffer_; }

 private:
  std::int64_t stride_;
  runtime::Buffer<double> buffer_;
};

/// The conserved variables, in the order of a state's components and of the digest.
inline constexpr int kVariables = 5;
inline constexpr std::array<const char*, kVariables> kVariableNames{"density", "momentum_x", "momentum_y",
                                                                    "momentum_z", "energy"};

/// A field of the conserved variables from the block allocator: zeroed, and resident on the device.
inline Field makeState(const Domain& domain, runtime::MemoryResource resource) {
  Field state(domain, kVariables, resource, runtime::Source::Blocks);
  state.buffer().advise(runtime::MemoryAdvice::MainlyDevice);
  state.buffer().prefetch(runtime::MemorySide::Device);
  domain.queue.zero(state.buffer().data(), state.buffer().bytes());
  return state;
}

}  // namespace brisant
