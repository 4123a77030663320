#include <brisant/core/error.hpp>
#include <brisant/memory/block_allocator.hpp>
#include <memory>
#include <string>

namespace brisant::runtime {

BlockAllocator::BlockAllocator(IMemoryPoolAllocator& underlying, std::size_t block_size)
    : underlying_(&underlying) {
  wrapper_.initialize(block_size, true);
}

void* BlockAllocator::allocateMemory(std::size_t size) {
  if (size == 0) return nullptr;
  size = wrapper_.adjustedCapacity(size, 1);
  Origin origin{underlying_->allocateMemory(size), size};
  wrapper_.doAllocate(origin.memory, size);

  if (!wrapper_.isAligned(origin.memory)) {  // CUDA promises 256 bytes, not a page
    underlying_->freeMemory(origin.memory, origin.size);
    origin.size += wrapper_.blockSize();
    origin.memory = underlying_->allocateMemory(origin.size);
  }
  void* memory = origin.memory;
  std::size_t space = origin.size;
  std::align(wrapper_.blockSize(), size, memory, space);

  const std::lock_guard lock(mutex_);
  origins_.emplace(memory, origin);
  return memory;
}

void BlockAllocator::freeMemory(void* memory, std::size_t /*size*/) {
  if (memory == nullptr) return;
  std::unique_lock lock(mutex_);
  const auto entry = origins_.extract(memory);
  lock.unlock();
  if (entry.empty()) {
    throw UsageError(std::string("double free, or a foreign pointer, in the block allocator of ") +
                     toString(memoryResource()) + " memory");
  }
  underlying_->freeMemory(entry.mapped().memory, entry.mapped().size);
}

}  // namespace brisant::runtime
