#pragma once

#include <brisant/memory/allocator.hpp>
#include <brisant/memory/block_allocator_wrapper.hpp>
#include <mutex>
#include <unordered_map>

namespace brisant::runtime {

/// Enforces a BlockAllocatorWrapper on another allocator: what it hands out starts on a block and
/// ends on one. It caches nothing, so it suits arrays that live long.
class BlockAllocator final : public IMemoryPoolAllocator {
 public:
  BlockAllocator(IMemoryPoolAllocator& underlying, std::size_t block_size);

  void* allocateMemory(std::size_t size) override;
  /// Throws UsageError for memory that is not in use, as after a double free.
  void freeMemory(void* memory, std::size_t size) override;
  void doMemoryCopy(void* destination, const void* source, std::size_t size) override {
    underlying_->doMemoryCopy(destination, source, size);
  }
  MemoryResource memoryResource() const override { return underlying_->memoryResource(); }
  void recycleMemory(void* memory, std::size_t size) override { underlying_->recycleMemory(memory, size); }

  /// Its count of unaligned allocations is of those that had to be made again, larger.
  const BlockAllocatorWrapper& wrapper() const { return wrapper_; }

 private:
  struct Origin {
    void* memory;
    std::size_t size;
  };

  IMemoryPoolAllocator* underlying_;
  BlockAllocatorWrapper wrapper_;
  std::mutex mutex_;
  std::unordered_map<void*, Origin> origins_;
};

}  // namespace brisant::runtime
