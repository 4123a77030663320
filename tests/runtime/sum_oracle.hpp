// Sums that are hard to round, and their right values from MPFR.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace brisant::runtime {

struct SumCase {
  std::string name;
  std::vector<double> terms;
};

/// Cancellation, subnormals, ties, overflow, infinities and NaN. The same on every rank.
std::vector<SumCase> hardSums();

/// The exact sum rounded to nearest, ties to even. An exact zero is +0.
double oracleSum(const std::vector<double>& terms);

/// Equal in every bit, so -0 is not +0; or both NaN.
::testing::AssertionResult sameBits(double actual, double expected);

}  // namespace brisant::runtime
