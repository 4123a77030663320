#pragma once

#include <brisant/core/portability.hpp>
#include <brisant/launch/atomics.hpp>
#include <cstdint>

namespace brisant::runtime {

/// The sum of any doubles, kept without error and rounded once: the same bits in any order, on any
/// back end and over any ranks. It is both a reduction operator and that operator's value.
///
/// It is a fixed-point number that spans every double, in 32-bit digits. Each digit lies in a 64-bit
/// word, so carries can wait, and two sums merge by adding their words as integers.
struct ExactSum {
  /// Digit d weighs 2^(32 d - 1074). The top ones take the carries of 2^63 terms.
  static constexpr int kDigits = 68;
  /// After the digits come the counts of terms that are not finite.
  static constexpr int kNanCount = kDigits;
  static constexpr int kPlusInfinityCount = kDigits + 1;
  static constexpr int kMinusInfinityCount = kDigits + 2;
  static constexpr int kWords = kDigits + 3;

  std::int64_t words[kWords] = {};

  using Value = ExactSum;
  static ExactSum identity() { return {}; }
  ExactSum operator()(const ExactSum& a, const ExactSum& b) const;

  void add(double term);

  /// The nearest double, ties to even; infinite only if the whole sum overflows. An exact zero is +0.
  /// NaN if a term was NaN, or if both infinities came.
  double rounded() const;

  /// Brings every digit but the top one into [0, 2^32). The value stays the same.
  void carry();

  /// Adds a term to words that lie `stride` apart, without carrying, which is safe 2^31 times. A work
  /// group may share them.
  BRISANT_INLINE static void deposit(std::int64_t* words, double term, int stride = 1) {
    const auto bits = bitCast<std::uint64_t>(term);
    const bool negative = (bits >> 63) != 0;
    const auto exponent = static_cast<int>((bits >> 52) & 0x7ff);
    const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52) - 1);
    if (exponent == 0x7ff) {
      const int count = (fraction != 0 ? kNanCount
                         : negative    ? kMinusInfinityCount
                                       : kPlusInfinityCount) *
                        stride;
      groupAtomicAdd(words[count], 1);
      return;
    }
    const std::uint64_t significand = exponent == 0 ? fraction : fraction | std::uint64_t{1} << 52;
    const int position = exponent == 0 ? 0 : exponent - 1;
    const int shift = position % 32;
    const std::uint64_t upper = significand >> (32 - shift);
    const std::uint64_t digits[3] = {(significand << shift) & 0xffffffff, upper & 0xffffffff, upper >> 32};
    BRISANT_UNROLL
    for (int d = 0; d < 3; ++d) {
      const auto digit = static_cast<std::int64_t>(digits[d]);
      const int word = (position / 32 + d) * stride;
      if (digit != 0) groupAtomicAdd(words[word], negative ? -digit : digit);
    }
  }
};

}  // namespace brisant::runtime
