// The four resources, in the shape that UnderlyingAllocator adapts.
#pragma once

#include <atomic>
#include <brisant/backend/driver.hpp>
#include <cstddef>

namespace brisant::runtime {

/// A resource with no rules of its own: each call goes to the back end.
template <MemoryResource Resource>
class PlainAllocator {
 public:
  static constexpr MemoryResource kResource = Resource;

  explicit PlainAllocator(Driver& driver) : driver_(&driver) {}

  /// Null when too little is left.
  void* allocate(std::size_t size) { return driver_->allocate(Resource, size); }
  void free(void* memory, std::size_t /*size*/) noexcept { driver_->free(Resource, memory); }
  void copy(void* destination, const void* source, std::size_t size) {
    driver_->copy(destination, source, size);
  }
  void recycle(void* /*memory*/, std::size_t /*size*/) {}
  std::size_t freeBytes() const { return driver_->freeBytes(Resource); }

 private:
  Driver* driver_;
};

using DeviceAllocator = PlainAllocator<MemoryResource::Device>;
using PinnedAllocator = PlainAllocator<MemoryResource::Pinned>;
using HostAllocator = PlainAllocator<MemoryResource::Host>;

/// CUDA hands out more managed memory than the GPU has, and the program then thrashes or hangs.
/// So each process gets an equal share of what was free when it started.
struct UnifiedGuard {
  int processes_on_device = 1;
  bool allow_oversubscription = false;
};

class UnifiedAllocator {
 public:
  static constexpr MemoryResource kResource = MemoryResource::Unified;

  UnifiedAllocator(Driver& driver, UnifiedGuard guard);

  /// Throws OutOfMemory when the guard refuses.
  void* allocate(std::size_t size);
  void free(void* memory, std::size_t size) noexcept;
  void copy(void* destination, const void* source, std::size_t size) {
    driver_->copy(destination, source, size);
  }
  void recycle(void* memory, std::size_t size) { driver_->advise(memory, size, MemoryAdvice::None); }
  std::size_t freeBytes() const { return driver_->freeBytes(kResource); }

 private:
  Driver* driver_;
  UnifiedGuard guard_;
  std::size_t share_;
  // Pages that nothing has touched yet still count as free on the GPU, so we keep the books.
  std::atomic<std::size_t> promised_ = 0;
};

}  // namespace brisant::runtime
