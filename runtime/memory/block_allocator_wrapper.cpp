#include <bit>
#include <brisant/core/error.hpp>
#include <brisant/core/portability.hpp>
#include <brisant/memory/allocator.hpp>
#include <brisant/memory/block_allocator_wrapper.hpp>
#include <ostream>
#include <string>

namespace brisant::runtime {

void BlockAllocatorWrapper::initialize(std::size_t block_size, bool do_block_alloc) {
  if (!std::has_single_bit(block_size) || block_size > kMaxAllocation) {
    throw UsageError("a block size must be a power of two up to 2^56, not " + std::to_string(block_size));
  }
  block_size_ = block_size;
  do_block_alloc_ = do_block_alloc;
}

std::size_t BlockAllocatorWrapper::adjustedCapacity(std::size_t wanted, std::size_t element_size) const {
  const std::size_t bytes = checkedBytes(wanted, element_size);
  return do_block_alloc_ ? roundUp(bytes, block_size_) / element_size : wanted;
}

void BlockAllocatorWrapper::doAllocate(const void* memory, std::size_t size) {
  ++allocations_;
  bytes_ += size;
  if (!isAligned(memory)) ++unaligned_;
}

void BlockAllocatorWrapper::dumpStats(std::ostream& stream, std::string_view name) const {
  stream << name << ": " << allocations_ << " allocations, " << unaligned_ << " unaligned, " << bytes_
         << " bytes, block size " << block_size_ << '\n';
}

}  // namespace brisant::runtime
