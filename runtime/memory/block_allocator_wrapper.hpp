#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>

namespace brisant::runtime {

/// The rule that makes allocations whole multiples of a block, and the count of how it went.
/// With a page as the block, two arrays in unified memory never share a page that migrates.
class BlockAllocatorWrapper {
 public:
  static constexpr std::size_t kDefaultBlockSize = 128;

  /// Needs a power of two. With `do_block_alloc` false, sizes are left as they are.
  /// Call it before the wrapper is shared between threads; the rest is thread-safe.
  void initialize(std::size_t block_size = kDefaultBlockSize, bool do_block_alloc = true);

  /// The most elements that fit in the fewest blocks that hold `wanted`: under one block is wasted.
  /// Throws UsageError for an element size of 0 or a size that overflows.
  std::size_t adjustedCapacity(std::size_t wanted, std::size_t element_size) const;

  /// Counts an allocation, and whether it starts on a block.
  void doAllocate(const void* memory, std::size_t size);

  void dumpStats(std::ostream& stream, std::string_view name) const;

  bool isAligned(const void* memory) const {
    return reinterpret_cast<std::uintptr_t>(memory) % block_size_ == 0;
  }
  std::size_t blockSize() const { return block_size_; }
  std::uint64_t allocations() const { return allocations_; }
  std::uint64_t unalignedAllocations() const { return unaligned_; }

 private:
  std::size_t block_size_ = kDefaultBlockSize;
  bool do_block_alloc_ = true;
  std::atomic<std::uint64_t> allocations_ = 0;
  std::atomic<std::uint64_t> unaligned_ = 0;
  std::atomic<std::uint64_t> bytes_ = 0;
};

}  // namespace brisant::runtime
