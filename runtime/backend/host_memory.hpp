// Ordinary host memory, which both back ends need.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace brisant::runtime {

std::size_t pageSize();

/// Page-aligned, or null. Release it with std::free.
void* allocatePages(std::size_t bytes);

struct FreePages {
  void operator()(std::byte* memory) const { std::free(memory); }
};
using Pages = std::unique_ptr<std::byte, FreePages>;

/// The same with an owner. Throws OutOfMemory.
Pages makePages(std::size_t bytes);

/// What the node can give without swapping: free memory and the cache that can be dropped, at most the
/// control group's limit.
std::size_t availableHostBytes();

}  // namespace brisant::runtime
