#include <algorithm>
#include <brisant/core/error.hpp>
#include <brisant/memory/concrete_allocators.hpp>
#include <string>

namespace brisant::runtime {

UnifiedAllocator::UnifiedAllocator(Driver& driver, UnifiedGuard guard)
    : driver_(&driver),
      guard_(guard),
      share_(freeBytes() / static_cast<std::size_t>(std::max(guard.processes_on_device, 1))) {}

void* UnifiedAllocator::allocate(std::size_t size) {
  const std::size_t earlier = promised_.fetch_add(size);
  try {
    const std::size_t left = std::min(share_ - std::min(share_, earlier), freeBytes());
    if (size > left && !guard_.allow_oversubscription) {
      throw OutOfMemory("refusing " + std::to_string(size) +
                        " bytes of unified memory: " + std::to_string(left) +
                        " bytes are free for each of the " + std::to_string(guard_.processes_on_device) +
                        " processes on the device, and oversubscription is not allowed");
    }
    void* memory = driver_->allocate(kResource, size);
    if (memory == nullptr) promised_ -= size;
    return memory;
  } catch (...) {
    promised_ -= size;
    throw;
  }
}

void UnifiedAllocator::free(void* memory, std::size_t size) noexcept {
  driver_->free(kResource, memory);
  promised_ -= size;
}

}  // namespace brisant::runtime
