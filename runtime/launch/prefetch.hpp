#pragma once

#include <brisant/core/portability.hpp>

namespace brisant::runtime {

/// Starts bringing the line of global memory at this address into the cache. It takes no register, and
/// nothing waits for it.
BRISANT_INLINE void prefetchLine(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#else
  __builtin_prefetch(address);
#endif
}

}  // namespace brisant::runtime
