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
/// digits shared by its group for the rare bits that do not fit.
template <>
class Partial<ExactSum> {
 public:
  BRISANT_INLINE explicit Partial(std::int64_t* words) : words_(words) {}

  BRISANT_INLINE void add(double term) {
    const Split first = twoSum(high_, opaque(term));
    const Split second = twoSum(low_, first.error);
    if (second.error != 0) {
      // It is NaN after an overflow or a term that is not finite; then the digits take the whole term.
      const bool fits = second.error == second.error;
      ExactSum::deposit(words_, fits ? second.error : term);
      if (!fits) return;
    }
    high_ = first.sum;
    low_ = second.sum;
  }

  /// Takes in another thread's registers. Both must share their digits.
  BRISANT_INLINE void absorb(double high, double low) {
    add(high);
    add(low);
  }
  BRISANT_INLINE double high() const { return high_; }
  BRISANT_INLINE double low() const { return low_; }

  /// Moves the registers into the digits, once, at the end.
  BRISANT_INLINE void flush() const {
    ExactSum::deposit(words_, high_);
    ExactSum::deposit(words_, low_);
  }

 private:
  struct Split {
    double sum;
    double error;
  };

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
