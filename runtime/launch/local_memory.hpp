#pragma once

#include <brisant/core/span.hpp>
#include <brisant/launch/host_group.hpp>
#include <brisant/launch/run_command.hpp>
#include <cstddef>
#include <type_traits>

namespace brisant::runtime {
namespace detail {

BRISANT_INLINE std::byte* localMemoryBase() {
#ifdef __CUDA_ARCH__
  extern __shared__ __align__(kLocalMemoryAlignment) std::byte shared_memory[];
  return shared_memory;
#else
  return hostLocalMemory();
#endif
}

}  // namespace detail

/// An array that the threads of a work group share (CUDA's shared memory). Reserve it on a command,
/// capture it by value, and call span() in the kernel. Its elements start undefined.
template <class T, int Extent = kDynamicExtent>
class LocalMemory {
  static_assert(std::is_trivially_copyable_v<T>);
  static_assert(alignof(T) <= detail::kLocalMemoryAlignment);

 public:
  /// Both throw UsageError when the command's arrays no longer fit the device.
  explicit LocalMemory(RunCommand& command)
    requires(Extent != kDynamicExtent)
      : offset_(reserve(command, Extent)), size_(Extent) {}

  LocalMemory(RunCommand& command, std::int64_t size)
    requires(Extent == kDynamicExtent)
      : offset_(reserve(command, size)), size_(static_cast<int>(size)) {}

  /// Only inside a kernel started by `launch` on the same command.
  BRISANT_INLINE SmallSpan<T, Extent> span() const {
    return {reinterpret_cast<T*>(detail::localMemoryBase() + offset_), size_};
  }

 private:
  static int reserve(RunCommand& command, std::int64_t size) {
    return static_cast<int>(command.reserveLocal(static_cast<std::size_t>(size), sizeof(T), alignof(T)));
  }

  int offset_;
  int size_;
};

}  // namespace brisant::runtime
