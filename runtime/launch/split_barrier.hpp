#pragma once

#include <brisant/core/portability.hpp>
#include <brisant/launch/host_group.hpp>

namespace brisant::runtime {

/// A work group's barrier in two halves, so that a thread can work between saying that it has arrived and
/// waiting for the others. Warps then drift apart and use different units of the multiprocessor at once.
///
/// Keep it in LocalMemory. It is used in rounds, which count from 0. In each, every thread that takes part
/// calls arrive() once. It then calls wait() before it arrives again, and sees what the others wrote before
/// they arrived.
class alignas(8) SplitBarrier {
 public:
  /// One thread calls it, once in a kernel. A WorkGroup::barrier() must come before the first round.
  BRISANT_INLINE void prepare(int threads) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address()), "r"(threads) : "memory");
#else
    arrivals_ = 0;
    threads_ = static_cast<unsigned>(threads);
#endif
  }

  BRISANT_INLINE void arrive() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address()) : "memory");
#elif defined(__CUDA_ARCH__)
    __threadfence_block();
    atomicAdd(&arrivals_, 1);
#else
    ++arrivals_;
#endif
  }

  /// Round -1 is over from the start, so a loop may wait at its top and arrive at its bottom.
  BRISANT_INLINE void wait(int round) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile(
        "{ .reg .pred over; again: mbarrier.try_wait.parity.shared.b64 over, [%0], %1; @!over bra again; }" ::
            "r"(address()),
        "r"(round & 1)
        : "memory");
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile(
        "{ .reg .pred over; again: mbarrier.test_wait.parity.shared.b64 over, [%0], %1; @!over bra again; "
        "}" ::"r"(address()),
        "r"(round & 1)
        : "memory");
#elif defined(__CUDA_ARCH__)
    while (*static_cast<const volatile unsigned*>(&arrivals_) < (round + 1) * threads_) continue;
    __threadfence_block();
#else
    detail::hostAwait(arrivals_, static_cast<unsigned>(round + 1) * threads_);
#endif
  }

 private:
#ifdef __CUDA_ARCH__
  BRISANT_INLINE unsigned address() const { return static_cast<unsigned>(__cvta_generic_to_shared(this)); }
#endif

  // Where the hardware has such a barrier, these eight bytes are its own.
  unsigned arrivals_;
  unsigned threads_;
};

}  // namespace brisant::runtime
