#include <brisant/core/error.hpp>
#include <brisant/memory/allocator.hpp>
#include <string>

namespace brisant::runtime {

std::size_t checkedBytes(std::size_t count, std::size_t element_size) {
  if (element_size == 0) throw UsageError("an element size of 0 bytes is not allowed");
  if (count > kMaxAllocation / element_size) {
    throw UsageError(std::to_string(count) + " elements of " + std::to_string(element_size) +
                     " bytes overflow the largest allocation, 2^56 bytes");
  }
  return count * element_size;
}

}  // namespace brisant::runtime
