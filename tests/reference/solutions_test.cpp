// The yardsticks themselves: against libm, published values and conservation laws.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "problems/built_in.hpp"
#include "problems/exact_riemann.hpp"
#include "problems/exact_sedov.hpp"

namespace brisant {
namespace {

constexpr double kEpsilon = 0x1p-52;
constexpr int kTrials = 20000;

double uniform(double low, double high) {
  static std::mt19937_64 random(5);  // NOLINT(bugprone-random-generator-seed): repeatable
  return std::uniform_real_distribution(low, high)(random);
}

/// The midpoint rule.
template <class Function>
double integral(double low, double high, const Function& f) {
  constexpr int kPoints = 100000;
  const double step = (high - low) / kPoints;
  double sum = 0;
  for (int point = 0; point < kPoints; ++point) sum += f(low + (point + 0.5) * step);
  return sum * step;
}

// libm works in long double here, so that its own rounding does not count.
TEST(Elementary, SineAndCosineAreGoodToTwoEpsilons) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const double turns = uniform(-4, 4);
    const long double angle = 2 * std::numbers::pi_v<long double> * turns;
    ASSERT_NEAR(sinTurns(turns), static_cast<double>(std::sin(angle)), 2 * kEpsilon) << turns;
    ASSERT_NEAR(cosTurns(turns), static_cast<double>(std::cos(angle)), 2 * kEpsilon) << turns;
  }
  EXPECT_EQ(sinTurns(1e6 + 0.5), 0);
  EXPECT_EQ(cosTurns(-0.75), 0);
}

TEST(Elementary, ExponentialIsGoodToTwoEpsilons) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const double x = trial % 2 == 0 ? uniform(-700, 700) : uniform(-1, 1);
    ASSERT_NEAR(exponential(x) / static_cast<double>(std::exp(1.0L * x)), 1, 2 * kEpsilon) << x;
  }
  EXPECT_EQ(exponential(0), 1);
  EXPECT_EQ(exponential(-1e300), 0);
}

TEST(Elementary, LogarithmIsGoodToThreeEpsilons) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const double x = trial % 2 == 0 ? std::exp(uniform(-700, 700)) : uniform(0.5, 2);
    ASSERT_NEAR(logarithm(x) / static_cast<double>(std::log(1.0L * x)), 1, 3 * kEpsilon) << x;
  }
  EXPECT_EQ(logarithm(1), 0);
}

TEST(Elementary, PowerLosesOnlyWhatItsLogarithmDoes) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const double base = std::exp(uniform(-20, 20));
    const double exponent = uniform(-5, 5);
    const double tolerance = (3 + 4 * std::abs(exponent * std::log(base))) * kEpsilon;
    ASSERT_NEAR(power(base, exponent) / std::pow(base, exponent), 1, tolerance) << base << " " << exponent;
  }
  EXPECT_EQ(power(0, 0.1), 0);
}

TEST(ExactRiemann, GivesSodsWellKnownPlateaus) {
  const ExactRiemann sod({1, 0, 1}, {0.125, 0, 0.1}, 1.4);
  EXPECT_NEAR(sod.at(0.5).pressure, 0.30313, 1e-5);  // to the digits quoted
  EXPECT_NEAR(sod.at(0.5).velocity, 0.92745, 1e-5);
  EXPECT_NEAR(sod.at(0.5).density, 0.42632, 1e-5);
  EXPECT_NEAR(sod.at(1.752).density, 0.26557, 1e-5);
  EXPECT_EQ(sod.at(1.753).density, 0.125);
}

TEST(ExactRiemann, OpensAVacuumAtTheEscapeSpeed) {
  const ExactRiemann parting({1.4, -7, 1}, {1.4, 8, 1}, 1.4);  // c = 1, so each side gains 5
  EXPECT_GT(parting.at(-2.01).density, 0);
  EXPECT_EQ(parting.at(-1.99).density, 0);
  EXPECT_EQ(parting.at(2.99).density, 0);
  EXPECT_GT(parting.at(3.01).density, 0);
}

TEST(ExactRiemann, ConservesMassMomentumAndEnergyForAnyStates) {
  using State = ExactRiemann::State;
  constexpr double kReach = 16;  // past every wave
  for (int trial = 0; trial < 12; ++trial) {
    const double gamma = uniform(1.2, 3);
    const State left{uniform(0.3, 3), uniform(-4, 4), uniform(0.01, 3)};
    const State right{uniform(0.3, 3), uniform(-4, 4), uniform(0.01, 3)};
    const ExactRiemann tube(left, right, gamma);
    for (const int v : {kDensity, kMomentum, kEnergy}) {
      const auto held = [&](const State& s) {
        return toConserved({{s.density, s.velocity, 0, 0, s.pressure}}, IdealGas(gamma))[v];
      };
      const auto flux = [&](const State& s) {
        return held(s) * s.velocity + s.pressure * (v == kMomentum ? 1 : v == kEnergy ? s.velocity : 0);
      };
      // The quadrature misplaces each jump, of up to about 60, by up to 1.6e-4.
      EXPECT_NEAR(integral(-kReach, kReach, [&](double x) { return held(tube.at(x)); }),
                  kReach * (held(left) + held(right)) + flux(left) - flux(right), 0.01)
          << "trial " << trial << ", variable " << v;
    }
  }
}

TEST(ExactSedov, GivesTheWellKnownRadii) {
  EXPECT_NEAR(ExactSedov(3, 1.4, 1, 0.851072).shockRadius(1), 1, 1e-5);  // to the digits quoted
  EXPECT_NEAR(ExactSedov(3, 5.0 / 3, 1, 1).shockRadius(1), 1.15167, 1e-5);
  EXPECT_NEAR(ExactSedov(2, 1.4, 1, 0.311357).shockRadius(1), 0.75, 1e-4);
  EXPECT_NEAR(ExactSedov(1, 1.4, 1, 2 * 0.0673185).shockRadius(1), 0.5, 1e-4);
}

TEST(ExactSedov, HoldsTheMassThatItSweptUpAndTheEnergyThatItWasGiven) {
  constexpr double kAmbient = 2.5;
  constexpr double kReleased = 7;
  constexpr double kTime = 0.3;
  for (const double gamma : {ExactSedov::kLeastGamma, 1.4, ExactSedov::kGreatestGamma}) {
    for (const int n : {1, 2, 3}) {
      const ExactSedov blast(n, gamma, kAmbient, kReleased);
      const auto total = [&](const auto& per_volume) {
        return integral(0, blast.shockRadius(kTime), [&](double r) {
          return std::array{2.0, 2 * kPi * r, 4 * kPi * r * r}[n - 1] * per_volume(blast.at(r, kTime));
        });
      };
      const double mass = total([](const auto& s) { return s.density; });
      const double energy = total([&](const auto& s) {
        return 0.5 * s.density * s.velocity * s.velocity + s.pressure / (gamma - 1);
      });
      // The table's interpolation, at its worst in the thin shell of the least gamma.
      EXPECT_NEAR(mass / total([&](const auto&) { return kAmbient; }), 1, 1e-4) << gamma << " " << n;
      EXPECT_NEAR(energy / kReleased, 1, 1e-4) << gamma << " " << n;
    }
  }
}

TEST(Noh, GivesTheWellKnownPlateaus) {
  for (const auto& [cells, density] : {std::pair{Int3{8, 1, 1}, 4.0}, {{8, 8, 1}, 16.0}, {{8, 8, 8}, 64.0}}) {
    const Noh noh{Mesh{cells}, 5.0 / 3, 1};
    EXPECT_DOUBLE_EQ(noh({0.199, 0, 0}, 0.6)[kDensity], density);
    EXPECT_DOUBLE_EQ(noh({0.199, 0, 0}, 0.6)[kPressure], density / 3);
    EXPECT_NEAR(noh({0.2 + 1e-12, 0, 0}, 0.6)[kDensity], density / 4, 1e-9);
  }
}

TEST(Gaussian, KeepsItsHeatAsItFillsTheBox) {
  const Gaussian gaussian{Mesh{{8, 1, 1}}, 1, 1, 0.05};
  for (const double time : {0.0, 0.01, 0.5, 1.9, 2.1, 1e30}) {
    const double heat = integral(0, 1, [&](double x) { return gaussian({x, 0, 0}, time)[kPressure] - 1; });
    EXPECT_NEAR(heat, 0.05 * std::sqrt(2 * kPi), 1e-11) << time;  // the rounding of 1e5 terms
  }
}

}  // namespace
}  // namespace brisant
