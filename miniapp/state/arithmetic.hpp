// The operations that the physics asks of its number type, for double and float. lanes.hpp has the same for
// SIMD vectors. Each gives the same bits on every processor; docs/same-bits.md says why.
#pragma once

#include <brisant/core/portability.hpp>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace brisant {

using runtime::bitCast;

/// The sign, the exponent and the top of the significand. A GPU tests these on its integer unit,
/// which leaves the FP64 unit to the arithmetic.
BRISANT_INLINE std::int32_t highWord(double x) {
#ifdef __CUDA_ARCH__
  return __double2hiint(x);
#else
  return static_cast<std::int32_t>(bitCast<std::int64_t>(x) >> 32);
#endif
}

/// a * b + c, rounded once.
BRISANT_INLINE double mulAdd(double a, double b, double c) { return ::fma(a, b, c); }
BRISANT_INLINE double magnitude(double x) { return ::fabs(x); }
BRISANT_INLINE double squareRoot(double x) { return ::sqrt(x); }
BRISANT_INLINE double select(bool condition, double if_true, double if_false) {
  return condition ? if_true : if_false;
}
/// `select`, for a `kept` that nothing needs afterwards. A GPU then overwrites it in place, which reads half
/// as many registers; and reading registers is what limits the step.
BRISANT_INLINE double keptIf(bool condition, double kept, double otherwise) {
#ifdef __CUDA_ARCH__
  // The assembler turns a branch into a predicate, but a predicate into a select.
  asm("{ .reg .pred keep; setp.ne.s32 keep, %2, 0; @keep bra done; mov.f64 %0, %1; done: }"
      : "+d"(kept)
      : "d"(otherwise), "r"(int{condition}));
  return kept;
#else
  return select(condition, kept, otherwise);
#endif
}
BRISANT_INLINE bool either(bool a, bool b) { return a || b; }
BRISANT_INLINE bool both(bool a, bool b) { return a && b; }
BRISANT_INLINE bool anyOf(bool condition) { return condition; }
BRISANT_INLINE bool allOf(bool condition) { return condition; }
BRISANT_INLINE double negatedIf(bool condition, double x) {
  return bitCast<double>(bitCast<std::uint64_t>(x) ^ std::uint64_t{condition} << 63);
}
/// x, made negative if `zero` is -0.
BRISANT_INLINE double withSignBit(double zero, double x) {
#ifdef __CUDA_ARCH__
  return __hiloint2double(highWord(x) | highWord(zero), __double2loint(x));
#else
  return bitCast<double>(bitCast<std::uint64_t>(x) | bitCast<std::uint64_t>(zero));
#endif
}

/// What each lane's neighbour holds, in a row where `previous` comes just before x.
BRISANT_INLINE double laneBefore(double previous, double /*x*/) { return previous; }

/// By the sign bit, so that -0 counts as negative.
BRISANT_INLINE bool isNegative(double x) { return highWord(x) < 0; }
BRISANT_INLINE bool differInSign(double a, double b) { return (highWord(a) ^ highWord(b)) < 0; }

/// A quarter, or zero where the signs differ.
BRISANT_INLINE double quarterIfAlike(double a, double b) {
  // Two instructions where a select takes a GPU four: the product is the bits of 0.25.
  const std::uint32_t alike = ~static_cast<std::uint32_t>(highWord(a) ^ highWord(b)) & 0x80000000;
  return bitCast<double>(std::uint64_t{alike} * 0x7fa00000);
}

/// A positive power of two, as a limit that can be tested on the high word alone.
struct PowerOfTwo {
  int exponent;
  BRISANT_HOST_DEVICE constexpr std::int32_t highWord() const { return (exponent + 1023) << 20; }
  template <class Scalar = double>
  BRISANT_INLINE Scalar value() const {
    if constexpr (std::is_same_v<Scalar, float>) {
      return bitCast<float>((exponent + 127) << 23);
    } else {
      return bitCast<double>(std::int64_t{highWord()} << 32);
    }
  }
};

BRISANT_INLINE bool isBelow(double x, PowerOfTwo limit) { return highWord(x) < limit.highWord(); }

/// Unless low <= x < high. NaN is outside.
BRISANT_INLINE bool isOutside(double x, PowerOfTwo low, PowerOfTwo high) {
  return static_cast<std::uint32_t>(highWord(x)) - static_cast<std::uint32_t>(low.highWord()) >=
         static_cast<std::uint32_t>(high.highWord() - low.highWord());
}

/// 1 / x, correctly rounded. Needs 2^-1000 < |x| < 2^1000.
BRISANT_INLINE double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  // The compiler's division less its branch for extreme exponents, which stops it from overlapping
  // independent work. The seed's low word is set so that no seed is a power of two: from such a seed
  // the last step would round the wrong way when the significand of x is all ones.
  double seed;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(x));
  seed = __hiloint2double(highWord(seed), 0x7ff00000);
  const double error = mulAdd(-x, seed, 1.0);
  const double close = mulAdd(seed, mulAdd(error, error, error), seed);
  return mulAdd(close, mulAdd(-x, close, 1.0), close);
#else
  return 1 / x;
#endif
}

/// squareRoot, for 2^-900 < x < 2^900.
BRISANT_INLINE double moderateRoot(double x) {
#ifdef __CUDA_ARCH__
  // As in `reciprocal`, it leaves out the compiler's branch: a cubic step towards 1 / root, and one of
  // Newton's.
  double seed;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(x));
  seed = __hiloint2double(highWord(seed), highWord(x) - 0x03500000);
  const double error = mulAdd(-x, seed * seed, 1.0);
  const double inverse = mulAdd(mulAdd(error, 0.375, 0.5), seed * error, seed);
  const double close = x * inverse;
  return mulAdd(mulAdd(-close, close, x), 0.5 * inverse, close);
#else
  return squareRoot(x);
#endif
}

inline constexpr std::uint64_t kInverseRootMagic = 0x5febf00000000000;
inline constexpr std::uint32_t kSingleInverseRootMagic = 0x5f5f8000;

/// Between 1.22 and 1.30 times 1 / sqrt(x), by halving the exponent. It is continuous in x.
///
/// A double's bits are a piecewise linear logarithm, so this is piecewise linear in x, and its error repeats
/// at every factor of 4. The constant 0x5fe8 << 48 would be exact at x = 1; ours adds s = 63/256 there. Times
/// sqrt(x), the result is least at the corner x = 1 + 2 s, where that is sqrt(1 + 2 s). It is greatest at
/// x = 8 a / 3 with a = 1 + s / 2, where it is (2 a / 3) sqrt(x).
BRISANT_INLINE double roughInverseRoot(double x) {
  return bitCast<double>(kInverseRootMagic - (bitCast<std::uint64_t>(x) >> 1));
}

// The same for float. None of these touches a double, which most GPUs are sixty times slower at.

BRISANT_INLINE float mulAdd(float a, float b, float c) { return ::fmaf(a, b, c); }
BRISANT_INLINE float magnitude(float x) { return ::fabsf(x); }
BRISANT_INLINE float squareRoot(float x) { return ::sqrtf(x); }
BRISANT_INLINE float select(bool condition, float if_true, float if_false) {
  return condition ? if_true : if_false;
}
BRISANT_INLINE float keptIf(bool condition, float kept, float otherwise) {
  return select(condition, kept, otherwise);
}
BRISANT_INLINE float negatedIf(bool condition, float x) { return condition ? -x : x; }
BRISANT_INLINE float withSignBit(float zero, float x) {
  return bitCast<float>(bitCast<std::uint32_t>(x) | bitCast<std::uint32_t>(zero));
}
BRISANT_INLINE float laneBefore(float previous, float /*x*/) { return previous; }
BRISANT_INLINE bool isNegative(float x) { return bitCast<std::int32_t>(x) < 0; }
BRISANT_INLINE bool differInSign(float a, float b) {
  return (bitCast<std::int32_t>(a) ^ bitCast<std::int32_t>(b)) < 0;
}
BRISANT_INLINE bool isBelow(float x, PowerOfTwo limit) { return x < limit.value<float>(); }
BRISANT_INLINE bool isOutside(float x, PowerOfTwo low, PowerOfTwo high) {
  return isBelow(x, low) || !isBelow(x, high);
}
BRISANT_INLINE float roughInverseRoot(float x) {
  return bitCast<float>(kSingleInverseRootMagic - (bitCast<std::uint32_t>(x) >> 1));
}

/// Needs numbers, and not two zeros of different signs.
BRISANT_INLINE float larger(float a, float b) {
#ifdef __CUDA_ARCH__
  return ::fmaxf(a, b);
#else
  return a < b ? b : a;
#endif
}

/// x, made no larger in magnitude than a or b; or a zero of its sign, where the signs of those two differ.
BRISANT_INLINE float limitedBy(float x, float a, float b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 860
  // This instruction gives the lesser magnitude, with the product of the signs.
  asm("{ .reg .f32 limit; min.xorsign.abs.f32 limit, %1, %2; max.f32 limit, limit, 0f00000000;"
      "min.xorsign.abs.f32 %0, %0, limit; }"
      : "+f"(x)
      : "f"(a), "f"(b));
  return x;
#else
  const float limit = differInSign(a, b) ? 0 : -larger(-magnitude(a), -magnitude(b));
  return ::copysignf(larger(-magnitude(x), -limit), x);
#endif
}

/// Needs 2^-100 <= |x| < 2^100. A test tries every such float.
BRISANT_INLINE float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float seed;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(seed) : "f"(x));
  return mulAdd(seed, mulAdd(-x, seed, 1.0F), seed);
#else
  return 1 / x;
#endif
}

/// Needs 2^-100 <= x < 2^100, and is tested likewise.
BRISANT_INLINE float moderateRoot(float x) {
#ifdef __CUDA_ARCH__
  float seed;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(seed) : "f"(x));
  const float close = x * seed;
  return mulAdd(mulAdd(-close, close, x), 0.5F * seed, close);
#else
  return squareRoot(x);
#endif
}

template <class Real>
struct LaneType {
  using Type = Real;
};
template <class Real>
  requires requires { typename Real::Scalar; }
struct LaneType<Real> {
  using Type = typename Real::Scalar;
};
/// What one lane of Real holds: double or float.
template <class Real>
using ScalarOf = typename LaneType<Real>::Type;

template <class Real>
inline constexpr bool kIsSingle = std::is_same_v<ScalarOf<Real>, float>;

template <class Real>
inline constexpr int kLanes = sizeof(Real) / sizeof(ScalarOf<Real>);  // NOLINT(bugprone-sizeof-expression)

template <class Real>
BRISANT_INLINE Real load(const ScalarOf<Real>* values) {
  if constexpr (std::is_floating_point_v<Real>) {
    return *values;
  } else {
    return Real::load(values);
  }
}

template <class Real>
BRISANT_INLINE void store(ScalarOf<Real>* values, const Real& value) {
  if constexpr (std::is_floating_point_v<Real>) {
    *values = value;
  } else {
    value.store(values);
  }
}

/// Takes no branch on a GPU, where one would keep the work before it from overlapping the work after.
template <class Real>
BRISANT_INLINE void storeIf(bool condition, Real* array, std::uint32_t at, Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (kIsSingle<Real>) {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p st.global.f32 [%0], %1; }" ::"l"(array + at),
                 "f"(value), "r"(int{condition}));
  } else {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p st.global.f64 [%0], %1; }" ::"l"(array + at),
                 "d"(value), "r"(int{condition}));
  }
#else
  if (condition) array[at] = value;
#endif
}

/// What comparing two numbers gives.
template <class Real>
using MaskOf = decltype(Real{} < Real{});

template <class Real>
BRISANT_INLINE Real larger(Real a, Real b) {
  return select(a < b, b, a);
}

/// Needs a != -b, unless both are zero or the result is not used: vectors may break that tie otherwise.
template <class Real>
BRISANT_INLINE Real nearerZero(Real a, Real b) {
  return keptIf(magnitude(a) < magnitude(b), a, b);
}

}  // namespace brisant
