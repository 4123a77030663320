// The operations of arithmetic.hpp on a Highway vector, for the instruction set that the including
// file is compiled for. Every lane gets the bits that double would.
#pragma once

#include <hwy/highway.h>

#include "hydro/arithmetic.hpp"

namespace brisant::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
static_assert(HWY_NATIVE_FMA, "without it, Highway's MulAdd rounds twice");

using DoubleTag = hn::ScalableTag<double>;
using IntegerTag = hn::RebindToSigned<DoubleTag>;
using BitsTag = hn::RebindToUnsigned<DoubleTag>;

struct LaneMask {
  hn::Mask<DoubleTag> bits;
};

struct Lanes {
  static constexpr int kWidth = static_cast<int>(hn::MaxLanes(DoubleTag{}));

  Lanes() = default;
  BRISANT_INLINE explicit Lanes(double value) : v(hn::Set(DoubleTag{}, value)) {}
  BRISANT_INLINE explicit Lanes(hn::Vec<DoubleTag> vector) : v(vector) {}

  BRISANT_INLINE static Lanes load(const double* values) { return Lanes(hn::LoadU(DoubleTag{}, values)); }
  BRISANT_INLINE void store(double* values) const { hn::StoreU(v, DoubleTag{}, values); }

  hn::Vec<DoubleTag> v;
};

BRISANT_INLINE Lanes operator+(Lanes a, Lanes b) { return Lanes(hn::Add(a.v, b.v)); }
BRISANT_INLINE Lanes operator-(Lanes a, Lanes b) { return Lanes(hn::Sub(a.v, b.v)); }
BRISANT_INLINE Lanes operator*(Lanes a, Lanes b) { return Lanes(hn::Mul(a.v, b.v)); }
/// The compiler's own negation, unlike Highway's XOR, folds into a fused multiply-add.
BRISANT_INLINE Lanes operator-(Lanes a) { return Lanes(hn::Vec<DoubleTag>{-a.v.raw}); }
BRISANT_INLINE LaneMask operator<(Lanes a, Lanes b) { return {hn::Lt(a.v, b.v)}; }

BRISANT_INLINE Lanes mulAdd(Lanes a, Lanes b, Lanes c) { return Lanes(hn::MulAdd(a.v, b.v, c.v)); }
BRISANT_INLINE Lanes magnitude(Lanes x) { return Lanes(hn::Abs(x.v)); }
BRISANT_INLINE Lanes squareRoot(Lanes x) { return Lanes(hn::Sqrt(x.v)); }
BRISANT_INLINE Lanes reciprocal(Lanes x) { return Lanes(hn::Div(Lanes(1.0).v, x.v)); }
BRISANT_INLINE Lanes select(LaneMask condition, Lanes if_true, Lanes if_false) {
  return Lanes(hn::IfThenElse(condition.bits, if_true.v, if_false.v));
}
BRISANT_INLINE LaneMask either(LaneMask a, LaneMask b) { return {hn::Or(a.bits, b.bits)}; }
BRISANT_INLINE bool anyOf(LaneMask condition) { return !hn::AllFalse(DoubleTag{}, condition.bits); }

BRISANT_INLINE LaneMask isNegative(Lanes x) {
  return {hn::RebindMask(DoubleTag{}, hn::Lt(hn::BitCast(IntegerTag{}, x.v), hn::Zero(IntegerTag{})))};
}
BRISANT_INLINE LaneMask signsDiffer(Lanes a, Lanes b) { return isNegative(Lanes(hn::Xor(a.v, b.v))); }
BRISANT_INLINE LaneMask isBelow(Lanes x, PowerOfTwo limit) { return x < Lanes(limit.value()); }
BRISANT_INLINE LaneMask isOutside(Lanes x, PowerOfTwo low, PowerOfTwo high) {
  return {hn::Or(isBelow(x, low).bits, hn::Not(isBelow(x, high).bits))};
}

BRISANT_INLINE Lanes roughInverseRoot(Lanes x) {
  const auto halved = hn::ShiftRight<1>(hn::BitCast(BitsTag{}, x.v));
  return Lanes(hn::BitCast(DoubleTag{}, hn::Sub(hn::Set(BitsTag{}, kInverseRootMagic), halved)));
}

}  // namespace brisant::HWY_NAMESPACE
