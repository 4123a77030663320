// The operations of arithmetic.hpp on a Highway vector. Every lane gets the bits that double would.
// Include it after <hwy/foreach_target.h>: it is read once for each target. The calling function
// needs HWY_FLATTEN, since these can be inlined only where their instructions are allowed.
#if defined(BRISANT_LANES_TARGET) == defined(HWY_TARGET_TOGGLE)
#ifdef BRISANT_LANES_TARGET
#undef BRISANT_LANES_TARGET
#else
#define BRISANT_LANES_TARGET
#endif

#include <hwy/highway.h>

#include <utility>

#include "state/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace brisant::HWY_NAMESPACE {

#if !HWY_NATIVE_FMA || HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
using Lanes = double;  // Highway's MulAdd would round twice
#else

namespace hn = hwy::HWY_NAMESPACE;
using DoubleTag = hn::ScalableTag<double>;
using IntegerTag = hn::RebindToSigned<DoubleTag>;
using BitsTag = hn::RebindToUnsigned<DoubleTag>;

struct LaneMask {
  LaneMask() = default;  // an implicit one would lack the target's instructions, which NEON's mask needs
  explicit LaneMask(hn::Mask<DoubleTag> mask) : bits(mask) {}

  hn::Mask<DoubleTag> bits;
};

struct Lanes {
  static constexpr int kWidth = static_cast<int>(hn::MaxLanes(DoubleTag{}));

  Lanes() = default;
  explicit Lanes(double value) : v(hn::Set(DoubleTag{}, value)) {}
  explicit Lanes(hn::Vec<DoubleTag> vector) : v(vector) {}

  static Lanes load(const double* values) { return Lanes(hn::LoadU(DoubleTag{}, values)); }
  void store(double* values) const { hn::StoreU(v, DoubleTag{}, values); }

  hn::Vec<DoubleTag> v;
};

inline Lanes operator+(Lanes a, Lanes b) { return Lanes(hn::Add(a.v, b.v)); }
inline Lanes operator-(Lanes a, Lanes b) { return Lanes(hn::Sub(a.v, b.v)); }
inline Lanes operator*(Lanes a, Lanes b) { return Lanes(hn::Mul(a.v, b.v)); }
inline Lanes operator/(Lanes a, Lanes b) { return Lanes(hn::Div(a.v, b.v)); }
/// The compiler's own negation, unlike Highway's XOR, folds into a fused multiply-add.
inline Lanes operator-(Lanes a) { return Lanes(hn::Vec<DoubleTag>{-a.v.raw}); }
inline LaneMask operator<(Lanes a, Lanes b) { return LaneMask(hn::Lt(a.v, b.v)); }

inline Lanes mulAdd(Lanes a, Lanes b, Lanes c) { return Lanes(hn::MulAdd(a.v, b.v, c.v)); }
inline Lanes magnitude(Lanes x) { return Lanes(hn::Abs(x.v)); }
inline Lanes squareRoot(Lanes x) { return Lanes(hn::Sqrt(x.v)); }
inline Lanes moderateRoot(Lanes x) { return squareRoot(x); }
inline Lanes reciprocal(Lanes x) { return Lanes(hn::Div(Lanes(1.0).v, x.v)); }
inline Lanes select(LaneMask condition, Lanes if_true, Lanes if_false) {
  return Lanes(hn::IfThenElse(condition.bits, if_true.v, if_false.v));
}
inline Lanes keptIf(LaneMask condition, Lanes kept, Lanes otherwise) {
  return select(condition, kept, otherwise);
}
inline LaneMask either(LaneMask a, LaneMask b) { return LaneMask(hn::Or(a.bits, b.bits)); }
inline LaneMask both(LaneMask a, LaneMask b) { return LaneMask(hn::And(a.bits, b.bits)); }
inline Lanes negatedIf(LaneMask condition, Lanes x) {
  return Lanes(hn::Xor(x.v, hn::IfThenElseZero(condition.bits, hn::SignBit(DoubleTag{}))));
}
inline bool allOf(LaneMask condition) { return hn::AllTrue(DoubleTag{}, condition.bits); }
inline bool anyOf(LaneMask condition) { return !hn::AllFalse(DoubleTag{}, condition.bits); }

inline LaneMask isNegative(Lanes x) {
  return LaneMask(
      hn::RebindMask(DoubleTag{}, hn::Lt(hn::BitCast(IntegerTag{}, x.v), hn::Zero(IntegerTag{}))));
}
inline Lanes quarterIfAlike(Lanes a, Lanes b) {
  return select(isNegative(Lanes(hn::Xor(a.v, b.v))), Lanes(0.0), Lanes(0.25));
}
inline LaneMask isBelow(Lanes x, PowerOfTwo limit) { return x < Lanes(limit.value()); }
inline LaneMask isOutside(Lanes x, PowerOfTwo low, PowerOfTwo high) {
  return LaneMask(hn::Or(isBelow(x, low).bits, hn::Not(isBelow(x, high).bits)));
}

#if HWY_ARCH_X86
/// This maximum is its second operand unless the first is greater, just as by the comparison.
inline Lanes larger(Lanes a, Lanes b) { return Lanes(hn::Max(b.v, a.v)); }
#endif

#if HWY_TARGET == HWY_AVX3
/// Two instructions for four. The mask is there because the range of 0 and -0 is always -0.
inline Lanes nearerZero(Lanes a, Lanes b) {
  constexpr int kLeastMagnitude = 0b0110;
  const __mmask8 nonzero = _mm512_cmp_pd_mask(b.v.raw, _mm512_setzero_pd(), _CMP_NEQ_UQ);
  return Lanes(hn::Vec<DoubleTag>{_mm512_mask_range_pd(b.v.raw, nonzero, a.v.raw, b.v.raw, kLeastMagnitude)});
}
#endif

template <std::size_t... Lane>
Lanes laneBefore(Lanes previous, Lanes x, std::index_sequence<Lane...> /*lanes*/) {
  return Lanes(
      hn::Vec<DoubleTag>{__builtin_shufflevector(previous.v.raw, x.v.raw, (Lanes::kWidth - 1 + Lane)...)});
}
inline Lanes laneBefore(Lanes previous, Lanes x) {
  return laneBefore(previous, x, std::make_index_sequence<Lanes::kWidth>{});
}

inline Lanes roughInverseRoot(Lanes x) {
  const auto halved = hn::ShiftRight<1>(hn::BitCast(BitsTag{}, x.v));
  return Lanes(hn::BitCast(DoubleTag{}, hn::Sub(hn::Set(BitsTag{}, kInverseRootMagic), halved)));
}

#endif

}  // namespace brisant::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
