// The first three layers of a reduction: thread, warp and work group. Each is usable alone.
#pragma once

#include <brisant/core/span.hpp>
#include <brisant/launch/work_group.hpp>
#include <brisant/reduce/exact_sum.hpp>
#include <brisant/reduce/operators.hpp>

namespace brisant::runtime {

/// One thread's share of a reduction.
template <class Op>
class Partial {
 public:
  using Value = typename Op::Value;

  BRISANT_INLINE void add(const Value& value) { value_ = Op{}(value_, value); }
  BRISANT_INLINE const Value& value() const { return value_; }

 private:
  Value value_ = Op::identity();
};

/// One thread's share of an ExactSum: two doubles that hold about 106 bits of it in registers, and
/// digits in local memory for when a term does not fit beside them.
template <>
class Partial<ExactSum> {
 public:
  /// On a GPU a group keeps several sets of digits, interleaved, so that its threads seldom collide.
#ifdef __CUDA_ARCH__
  static constexpr int kStride = 16;
#else
  static constexpr int kStride = 1;
#endif
  static constexpr int kMostStride = 16;

  BRISANT_INLINE explicit Partial(std::int64_t* words) : words_(words) {}

  BRISANT_INLINE void add(double term) {
    term = opaque(term);
    const Split first = twoSum(high_, term);
    const Split second = twoSum(low_, first.error);
    // The error is NaN after an overflow or a term that is not finite, so those do not fit either.
    if (second.error == 0) {
      high_ = first.sum;
      low_ = second.sum;
      return;
    }
    // The registers start again from this term, since the next ones are likely to be of its size.
    flush();
    high_ = term;
    low_ = 0;
  }

  /// Takes in another thread's registers.
  BRISANT_INLINE void absorb(double high, double low) {
    add(high);
    add(low);
  }
  BRISANT_INLINE double high() const { return high_; }
  BRISANT_INLINE double low() const { return low_; }

  /// Adds the registers to the digits. Call it once, at the end.
  BRISANT_INLINE void flush() const { spill(words_, high_, low_); }

 private:
  struct Split {
    double sum;
    double error;
  };

  BRISANT_NOINLINE static void spill(std::int64_t* words, double high, double low) {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isShared(words));
#endif
    ExactSum::deposit(words, high, kStride);
    ExactSum::deposit(words, low, kStride);
  }

  /// Knuth's error-free addition: sum + error == a + b exactly.
  BRISANT_INLINE static Split twoSum(double a, double b) {
    const double sum = a + b;
    const double b_part = sum - a;
    return {sum, (a - (sum - b_part)) + (b - b_part)};
  }

  /// Keeps a compiler that contracts from fusing the caller's product into twoSum's additions.
  BRISANT_INLINE static double opaque(double value) {
#ifdef __CUDA_ARCH__
    return __dadd_rn(value, 0.0);
#else
    asm("" : "+g"(value));
    return value;
#endif
  }

  double high_ = 0;
  double low_ = 0;
  std::int64_t* words_;
};

/// How many lanes the caller's warp has: the last warp of a group may be partial.
BRISANT_INLINE int lanesInWarp(const WorkGroup& group) {
  const int left = group.size() - group.warp() * kWarpSize;
  return left < kWarpSize ? left : kWarpSize;
}

/// Every lane must call it. Lane 0 gets the result.
template <class Op>
BRISANT_INLINE typename Op::Value warpReduce(const WorkGroup& group, typename Op::Value value) {
  const int lanes = lanesInWarp(group);
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    const typename Op::Value other = group.shuffleDown(value, distance);
    if (group.lane() + distance < lanes) value = Op{}(value, other);
  }
  return value;
}

/// Every thread must call it. Thread 0 gets the result. `scratch` needs an element for each warp, and
/// a barrier before it is used again.
template <class Op>
BRISANT_INLINE typename Op::Value groupReduce(const WorkGroup& group, typename Op::Value value,
                                              SmallSpan<typename Op::Value> scratch) {
  value = warpReduce<Op>(group, value);
  if (group.lane() == 0) scratch[group.warp()] = value;
  group.barrier();
  if (group.warp() != 0) return value;
  const bool has_warp = group.lane() * kWarpSize < group.size();
  return warpReduce<Op>(group, has_warp ? scratch[group.lane()] : Op::identity());
}

}  // namespace brisant::runtime
