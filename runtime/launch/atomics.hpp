// Atomic operations and fences for reductions and tuned kernels. AtomicRef is the general tool.
#pragma once

#include <brisant/core/portability.hpp>
#include <cstdint>

namespace brisant::runtime {

/// Adds to a word of global memory that any thread of the grid may add to.
BRISANT_INLINE void gridAtomicAdd(std::int64_t& word, std::int64_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&word), static_cast<unsigned long long>(value));
#else
  __atomic_fetch_add(&word, value, __ATOMIC_RELAXED);
#endif
}

/// Lowers a word of global memory to `value`, if it is higher.
BRISANT_INLINE void gridAtomicMin(unsigned& word, unsigned value) {
#ifdef __CUDA_ARCH__
  // Not atomicMin, around which the compiler puts a yield in every turn of the caller's loop.
  asm volatile("red.global.min.u32 [%0], %1;" ::"l"(&word), "r"(value));
#else
  unsigned seen = __atomic_load_n(&word, __ATOMIC_RELAXED);
  while (value < seen &&
         !__atomic_compare_exchange_n(&word, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

/// Adds to a word of local memory, which may be read after the next barrier. A host group is one
/// thread, so it needs no lock.
BRISANT_INLINE void groupAtomicAdd(std::int64_t& word, std::int64_t value) {
#ifdef __CUDA_ARCH__
  // In halves, since only 32 bits add natively there. For 64 the compiler makes a compare-and-swap loop.
  auto* const halves = reinterpret_cast<unsigned*>(&word);
  const auto low = static_cast<unsigned>(value);
  const unsigned carry = atomicAdd(&halves[0], low) + low < low ? 1 : 0;
  const unsigned high = static_cast<unsigned>(value >> 32) + carry;
  if (high != 0) atomicAdd(&halves[1], high);
#else
  word += value;
#endif
}

/// The same for one digit of a long number, at half the cost. Returns a carry of 0 or 1, which the caller
/// must add to the next digit.
BRISANT_INLINE unsigned groupAddDigit(std::int64_t& word, std::uint32_t digit) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned*>(&word), digit) + digit < digit ? 1 : 0;
#else
  word += digit;
  return 0;
#endif
}

/// Counts one arrival and returns how many came before it.
BRISANT_INLINE unsigned gridArrive(unsigned& counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, 1U);
#else
  return __atomic_fetch_add(&counter, 1U, __ATOMIC_ACQ_REL);
#endif
}

/// Orders this thread's memory accesses as other work groups see them.
BRISANT_INLINE void gridFence() {
#ifdef __CUDA_ARCH__
  __threadfence();
#endif  // on the host, gridArrive orders them
}

/// Writes a word of pinned memory so that a host thread that sees it also sees all earlier writes.
BRISANT_INLINE void publishToHost(std::uint64_t& word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  __threadfence_system();
  *static_cast<volatile std::uint64_t*>(&word) = value;
#else
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
#endif
}

}  // namespace brisant::runtime
