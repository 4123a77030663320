#include <bit>
#include <brisant/reduce/exact_sum.hpp>
#include <cmath>
#include <limits>

namespace brisant::runtime {
namespace {

/// Rounds a sum that has been carried and is not negative.
double roundMagnitude(const ExactSum& sum) {
  int top = ExactSum::kDigits - 1;
  while (top >= 0 && sum.words[top] == 0) --top;
  if (top < 0) return 0.0;
  const auto digit = [&](int d) { return d < 0 ? 0 : static_cast<std::uint64_t>(sum.words[d]); };

  // The leading 64 bits, with the last one set if anything below them is. Converting that integer
  // rounds as the whole number would. Scaling is then exact: a subnormal sum has under 53 bits.
  const int zeros = std::countl_zero(static_cast<std::uint32_t>(digit(top)));
  const std::uint64_t third = digit(top - 2) << zeros;
  std::uint64_t leading = (digit(top) << 32 | digit(top - 1)) << zeros | third >> 32;
  bool sticky = (third & 0xffffffff) != 0;
  for (int d = 0; d < top - 2; ++d) sticky = sticky || digit(d) != 0;
  if (sticky) leading |= 1;
  return std::ldexp(static_cast<double>(leading), 32 * (top - 1) - zeros - 1074);
}

}  // namespace

ExactSum ExactSum::operator()(const ExactSum& a, const ExactSum& b) const {
  ExactSum sum;
  for (int word = 0; word < kWords; ++word) sum.words[word] = a.words[word] + b.words[word];
  sum.carry();
  return sum;
}

void ExactSum::add(double term) {
  deposit(words, term);
  carry();
}

void ExactSum::carry() {
  for (int d = 0; d + 1 < kDigits; ++d) {
    words[d + 1] += words[d] >> 32;
    words[d] &= 0xffffffff;
  }
}

double ExactSum::rounded() const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool plus = words[kPlusInfinityCount] != 0;
  const bool minus = words[kMinusInfinityCount] != 0;
  if (words[kNanCount] != 0 || (plus && minus)) return std::numeric_limits<double>::quiet_NaN();
  if (plus || minus) return plus ? kInfinity : -kInfinity;

  ExactSum sum = *this;
  sum.carry();
  if (sum.words[kDigits - 1] >= 0) return roundMagnitude(sum);
  for (int d = 0; d < kDigits; ++d) sum.words[d] = -sum.words[d];
  sum.carry();
  return -roundMagnitude(sum);
}

}  // namespace brisant::runtime
