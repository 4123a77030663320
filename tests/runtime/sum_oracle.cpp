#include "sum_oracle.hpp"

#include <mpfr.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <sstream>

namespace brisant::runtime {
namespace {

using Limits = std::numeric_limits<double>;

/// Terms of either sign with full significands, and binary exponents in [lowest, highest].
std::vector<double> randomTerms(std::mt19937_64& random, std::size_t count, int lowest, int highest) {
  std::uniform_int_distribution<int> exponent(lowest, highest);
  std::vector<double> terms(count);
  for (double& term : terms) {
    const auto significand = static_cast<double>(random() >> 11 | std::uint64_t{1} << 52);
    term = std::ldexp(random() % 2 == 0 ? significand : -significand, exponent(random) - 52);
  }
  return terms;
}

/// The terms of `rest`, hidden among terms of any size that cancel exactly.
std::vector<double> buried(std::mt19937_64& random, const std::vector<double>& rest) {
  std::vector<double> terms = rest;
  for (const double term : randomTerms(random, 6500, -1074, 1023)) terms.insert(terms.end(), {term, -term});
  return terms;
}

std::vector<SumCase> shortSums() {
  const double max = Limits::max();
  const double tiny = Limits::denorm_min();
  const double infinity = Limits::infinity();
  return {{"nothing", {}},
          {"minus zeros", {-0.0, -0.0}},
          {"an exact zero", {0.1, -0.1}},
          {"cancellation", {1e308, 1.0, -1e308}},
          {"cancellation at three scales", {1e300, 1e150, 1e-300, -1e150, -1e300}},
          {"subnormals", {tiny, tiny, 5 * tiny}},
          {"subnormals that reach a normal", {Limits::min() - tiny, tiny}},
          {"normals that leave a subnormal", {-Limits::min() - tiny, Limits::min()}},
          {"a tie to even, down", {1.0, 0x1p-53}},
          {"a tie to even, up", {1.0 + 0x1p-52, 0x1p-53}},
          {"a negative tie", {-1.0 - 0x1p-52, -0x1p-53}},
          {"just over a tie", {1.0, 0x1p-53, tiny}},
          {"just under a tie", {1.0 + 0x1p-52, 0x1p-53, -tiny}},
          {"a tie under a power of two", {1.0, -0x1p-54}},
          {"a borrow through every digit", {0x1p1023, -tiny}},
          {"overflow on the way", {max, max, max, -max, -max}},
          {"overflow on the way to a subnormal", {max, max, tiny, -max, -max}},
          {"an overflow inside an error-free addition", {-0x1.8p971, max}},
          {"overflow", {max, max}},
          {"negative overflow", {-max, -max, 1.0}},
          {"a tie that overflows", {max, 0x1p970}},
          {"just under that tie", {max, 0x1p970, -tiny}},
          {"infinity", {infinity, 1.0, -max, -max}},
          {"minus infinity", {-infinity, -infinity, max, max}},
          {"both infinities", {infinity, 1.0, -infinity}},
          {"NaN", {1.0, Limits::quiet_NaN(), infinity}}};
}

}  // namespace

std::vector<SumCase> hardSums() {
  std::mt19937_64 random(1);
  std::vector<SumCase> sums = shortSums();
  for (const SumCase& sum : shortSums()) sums.push_back({sum.name + ", buried", buried(random, sum.terms)});
  sums.push_back({"one decade", randomTerms(random, 100'003, 0, 3)});
  sums.push_back({"600 decades", randomTerms(random, 100'003, -1000, 1000)});
  sums.push_back({"around the subnormals", randomTerms(random, 20'000, -1074, -1015)});
  sums.push_back({"around the largest", randomTerms(random, 20'000, 1010, 1017)});
  sums.push_back({"many of the largest", std::vector<double>(20'000, Limits::max())});
  sums.push_back({"significands of all ones", std::vector<double>(70'001, 1.0 - 0x1p-53)});
  return sums;
}

double oracleSum(const std::vector<double>& terms) {
  // Doubles span 2098 bits, so with 64 more for the carries no addition rounds.
  mpfr_t sum;
  mpfr_init2(sum, 2098 + 64);
  mpfr_set_zero(sum, +1);
  for (const double term : terms) EXPECT_EQ(mpfr_add_d(sum, sum, term, MPFR_RNDN), 0);
  const double rounded = mpfr_get_d(sum, MPFR_RNDN);
  mpfr_clear(sum);
  return rounded;
}

::testing::AssertionResult sameBits(double actual, double expected) {
  const bool same = std::bit_cast<std::uint64_t>(actual) == std::bit_cast<std::uint64_t>(expected);
  if (same || (std::isnan(actual) && std::isnan(expected))) return ::testing::AssertionSuccess();
  std::ostringstream message;
  message << std::hexfloat << actual << " is not " << expected;
  return ::testing::AssertionFailure() << message.str();
}

}  // namespace brisant::runtime
