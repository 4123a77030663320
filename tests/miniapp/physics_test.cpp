// The pointwise physics against its textbook forms.
#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "hydro/hllc_scheme.hpp"
#include "rough_state.hpp"
#include "simulation/clock.hpp"

namespace brisant::testing {
namespace {

const IdealGas kGas(1.4);
constexpr int kSamples = 20000;

double soundSpeedOf(const Primitive<double>& q) { return std::sqrt(kGas.gamma * q[kPressure] / q[kDensity]); }

Conserved<double> eulerFlux(const Primitive<double>& q) {
  Conserved<double> flux = toConserved(q, kGas);
  for (int v = 0; v < kVariables; ++v) flux[v] *= q[kVelocity];
  flux[kMomentum] += q[kPressure];
  flux[kEnergy] += q[kPressure] * q[kVelocity];
  return flux;
}

/// HLLC in its usual four cases, with outer waves at min(u) - c and max(u) + c.
Conserved<double> textbookHllc(const Primitive<double>& left, const Primitive<double>& right, double c) {
  const double sl = std::min(left[kVelocity], right[kVelocity]) - c;
  const double sr = std::max(left[kVelocity], right[kVelocity]) + c;
  if (sl >= 0) return eulerFlux(left);
  if (sr <= 0) return eulerFlux(right);
  const double ml = left[kDensity] * (sl - left[kVelocity]);
  const double mr = right[kDensity] * (sr - right[kVelocity]);
  const double star =
      (right[kPressure] - left[kPressure] + ml * left[kVelocity] - mr * right[kVelocity]) / (ml - mr);
  const Primitive<double>& q = star >= 0 ? left : right;
  const double s = star >= 0 ? sl : sr;
  const double m = star >= 0 ? ml : mr;
  const Conserved<double> u = toConserved(q, kGas);
  const Conserved<double> per_mass{
      {1, star, q[kVelocity + 1], q[kVelocity + 2],
       u[kEnergy] / q[kDensity] + (star - q[kVelocity]) * (star + q[kPressure] / m)}};
  Conserved<double> flux = eulerFlux(q);
  for (int v = 0; v < kVariables; ++v) flux[v] += s * (m / (s - star) * per_mass[v] - u[v]);
  return flux;
}

TEST(SoundSpeedBound, IsNeverLowAndBarelyHigh) {
  for (int sample = 0; sample < kSamples; ++sample) {
    const Primitive<double> left = roughCell(1, sample, {200, 0});
    const Primitive<double> right = roughCell(3, sample, {200, 0});
    const double ratio = 2 * halfSoundSpeedBound(left, right, kGas.root_gamma) /
                         std::max(soundSpeedOf(left), soundSpeedOf(right));
    ASSERT_GE(ratio, 1.0);
    ASSERT_LE(ratio, 1.0014);
  }
}

/// The three places that the derivation in riemann.hpp names, which random samples would only come near.
TEST(SoundSpeedBound, IsTightWhereTheGuessIsWorstAndLoosestBetween) {
  const auto excessAt = [](double pressure) {
    const Primitive<double> q{{1, 0, 0, 0, pressure}};
    return 2 * halfSoundSpeedBound(q, q, 1) / std::sqrt(pressure) - 1;
  };
  constexpr double kOffset = 63.0 / 256;
  EXPECT_EQ(roughInverseRoot(1.0), 1 + kOffset);
  for (const double pressure : {1 + 2 * kOffset, 8.0 / 3 * (1 + kOffset / 2)}) {
    EXPECT_GT(excessAt(pressure), 1e-14);  // far more than round-off
    EXPECT_LT(excessAt(pressure), 1e-6);
  }
  double loosest = 0;
  for (int point = 0; point < 3000; ++point) loosest = std::max(loosest, excessAt(1 + point / 1000.0));
  EXPECT_NEAR(loosest, 0.0013, 0.00001);
}

TEST(Hllc, IsTheTextbookFluxInEveryRegime) {
  for (int sample = 0; sample < kSamples; ++sample) {
    const Primitive<double> left = roughCell(1, sample, {3, 4});
    const Primitive<double> right = roughCell(3, sample, {3, 4});
    const Conserved<double> expected =
        textbookHllc(left, right, 2 * halfSoundSpeedBound(left, right, kGas.root_gamma));
    const Conserved<double> found = hllcFlux<0>(left, right, kGas);
    // Terms reach a few hundred, so this is some tens of their ulps.
    for (int v = 0; v < kVariables; ++v) ASSERT_NEAR(found[v], expected[v], 2e-12) << "sample " << sample;
  }
}

TEST(Hlle, IsTheTextbookFluxInEveryRegime) {
  for (int sample = 0; sample < kSamples; ++sample) {
    const Primitive<double> left = roughCell(1, sample, {3, 4});
    const Primitive<double> right = roughCell(3, sample, {3, 4});
    const double c = 2 * halfSoundSpeedBound(left, right, kGas.root_gamma);
    const double sl = std::min({left[kVelocity] - c, right[kVelocity] - c, 0.0});
    const double sr = std::max({left[kVelocity] + c, right[kVelocity] + c, 0.0});
    const Conserved<double> jump = toConserved(right, kGas) - toConserved(left, kGas);
    const Conserved<double> found = hlleFlux<0>(left, right, kGas);
    for (int v = 0; v < kVariables; ++v) {
      const double expected =
          (sr * eulerFlux(left)[v] - sl * eulerFlux(right)[v] + sl * sr * jump[v]) / (sr - sl);
      ASSERT_NEAR(found[v], expected, 2e-12) << "sample " << sample;
    }
  }
}

struct FirstOrderScheme : HllcScheme<true> {
  static double halfSlope(double /*rise_in*/, double /*rise_out*/) { return 0; }
};

TEST(Scheme, MayReplaceTheLimiter) {
  const Primitive<double> below{{1, 0, 0, 0, 1}};
  const Primitive<double> q{{2, 0, 0, 0, 1}};
  const Stencil<double> stencil = stencilOf<FirstOrderScheme, double>(below, q, {{4, 0, 0, 0, 1}});
  EXPECT_EQ((limitedSlopes<HllcScheme<true>>(stencil)[kDensity]), 0.75);
  EXPECT_EQ((limitedSlopes<FirstOrderScheme>(stencil)[kDensity]), 0);
}

TEST(ShockSensor, NeedsCompressionAndAPressureRatioOverTwo) {
  const auto shocked = [](double below, double above, double closing) {
    return isShocked<1>(stencilOf<HllcScheme<true>, double>({{1, 0, closing, 0, below}}, {{1, 0, 0, 0, 1.5}},
                                                            {{1, 0, 0, 0, above}}));
  };
  EXPECT_TRUE(shocked(2.01, 1, 0.1));
  EXPECT_TRUE(shocked(1, 2.01, 0.1));
  EXPECT_FALSE(shocked(1.99, 1, 0.1));
  EXPECT_FALSE(shocked(100, 1, 0));
  EXPECT_FALSE(shocked(100, 1, -0.1));
}

TEST(Fluxes, AWallPassesNothingButMomentum) {
  for (int sample = 0; sample < kSamples; ++sample) {
    const Primitive<double> inside = roughCell(1, sample, {30, 20});
    Primitive<double> image = inside;
    image[kVelocity + 1] *= -1;
    for (const Conserved<double>& flux :
         {hllcFlux<1>(inside, image, kGas), hlleFlux<1>(inside, image, kGas)}) {
      for (const int v : {kDensity, kMomentum, kMomentum + 2, kEnergy}) ASSERT_EQ(flux[v], 0);
    }
  }
}

TEST(Hllc, HoldsAContactAtRestExactly) {
  const Conserved<double> flux =
      hllcFlux<0, NestedAxes, double>({{1, 0, 2, 3, 0.3}}, {{1e-3, 0, -1, 5, 0.3}}, kGas);
  for (int v = 0; v < kVariables; ++v) EXPECT_EQ(flux[v], v == kMomentum ? 0.3 : 0);
}

TEST(Limiter, IsHalfTheMonotonisedCentralSlope) {
  for (int sample = 0; sample < kSamples; ++sample) {
    const double a = noise(1, sample, 0) - 0.5;
    const double b = sample % 10 == 0 ? 0 : noise(1, sample, 1) - 0.5;
    const double slope =
        a * b <= 0 ? 0 : std::copysign(std::min({2 * std::abs(a), 2 * std::abs(b), std::abs(a + b) / 2}), a);
    ASSERT_EQ(limitedHalfSlope(a, b), slope / 2);
  }
}

TEST(Predictor, FallsBackToFirstOrderRatherThanEmptyAFace) {
  const Primitive<double> q{{1, 0, 0, 0, 1}};
  Reconstruction<double> cell{};
  cell.x = {{{0.9, 0, 0, 0, 0}}, false, 0, 0};
  cell.center = {{0.8, 0, 0, 0, 0.7}};  // an expansion has taken more density than the lower face had
  makeFirstOrder<true>(cell, hasVacantFace<true>(cell), q);
  for (int v = 0; v < kVariables; ++v) {
    EXPECT_EQ(cell.center[v], q[v]);
    EXPECT_EQ(cell.x[v], 0);
  }
}

TEST(Predictor, SuspectsEveryCellWithAVacantFace) {
  int vacant = 0;
  int suspects = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    // Around the least value of a face, with slopes that leave from half of the centre to none of it.
    const double center = std::ldexp(1 + noise(2, sample, 0), -240 + sample % 64);
    const double slope = center * (1 - std::ldexp(noise(2, sample, 1) - 0.1, -(sample % 29)));
    const int variable = sample % 3 == 0 ? kDensity : kPressure;
    Reconstruction<double> cell{{{1, 0, 0, 0, 1}}, {}, {}, {}};
    cell.center[variable] = sample % 101 == 0 ? -center : center;
    (sample % 5 == 0 ? cell.x : (sample % 5 == 1 ? cell.y : cell.z))[variable] =
        sample % 7 < 3 ? slope : -slope;
    vacant += int{hasVacantFace<true>(cell)};
    suspects += int{mayHaveVacantFace<true>(cell)};
    ASSERT_TRUE(mayHaveVacantFace<true>(cell) || !hasVacantFace<true>(cell)) << sample;
  }
  EXPECT_GT(vacant, kSamples / 10);
  EXPECT_LT(suspects, kSamples * 9 / 10);
}

TEST(Floors, CountEveryChangeAndLeaveACellFitToStepFrom) {
  const SignalRate rate{{1, 1, 1}, 3};
  std::int64_t repairs = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    const Conserved<double> before = toConserved(roughCell(1, sample, {20, 20}), kGas);
    Conserved<double> u = before;
    for (int v = 0; v < kVariables; ++v) u[v] *= 2.5 * noise(5, sample, v) - 0.5;
    const Conserved<double> updated = u;
    CellStats stats;
    applyFloors(u, [&] { return before; }, kGas, rate, stats);
    ASSERT_EQ(stats.floored_cells, std::ranges::equal(u.values, updated.values) ? 0 : 1);
    ASSERT_FALSE(needsRepair(u, kGas));
    ASSERT_TRUE(std::isfinite(stats.signal_rate));
    repairs += stats.floored_cells;
  }
  EXPECT_GT(repairs, 0);
  EXPECT_LT(repairs, kSamples);
}

TEST(Floors, NeverHideAValueThatIsNotFinite) {
  const Conserved<double> good{{1, 0.1, 0.2, 0.3, 2}};
  for (int v = 0; v < kVariables; ++v) {
    for (const double bad : {NAN, -NAN, INFINITY, -INFINITY}) {
      Conserved<double> u = good;
      u[v] = bad;
      CellStats stats;
      applyFloors(u, [&] { return good; }, kGas, {{1, 1, 1}, 3}, stats);
      EXPECT_TRUE(std::isinf(stats.signal_rate)) << v << " " << bad;
    }
  }
}

TEST(Clock, ShortensOnlyTheLastStepAndTakesNoneForRoundOff) {
  const TimeConfig limits{.end = 1, .max_steps = 100, .cfl = 0.8, .max_dt = 0.1};
  Progress progress;
  while (!isFinished(progress, limits)) progress = nextStep(progress, limits, 0);
  EXPECT_EQ(progress.step, 10);
  EXPECT_EQ(progress.time, 1);

  progress = nextStep({.time = 0.5}, limits, 16);
  EXPECT_EQ(progress.dt, 0.8 / 16);
  EXPECT_FALSE(progress.shortened);
  progress = nextStep({.time = 0.96875}, limits, 16);
  EXPECT_EQ(progress.dt, 0.03125);
  EXPECT_TRUE(progress.shortened);
  EXPECT_THROW(nextStep({.time = 0.5}, limits, 1e30), Failure);
}

TEST(Clock, MeetsEachMultipleAndTheEndAtTheStepThatExactSumsWould) {
  for (int sample = 0; sample < 60; ++sample) {
    // Each is the double nearest to a decimal, as it would come from an input.
    const double scale = std::pow(10.0, 1 + static_cast<int>(9 * noise(7, sample, 0)));
    const int digits = 1 + static_cast<int>(99 * noise(7, sample, 1));
    const int stride = 1 + static_cast<int>(20000 * noise(7, sample, 2));
    const int steps = 25 * stride;
    const TimeConfig limits{
        .end = digits * steps / scale, .max_steps = steps + 9, .cfl = 1, .max_dt = digits / scale};
    Progress now;
    while (!isFinished(now, limits)) {
      const Progress before = std::exchange(now, nextStep(now, limits, 0));
      ASSERT_EQ(reachesMultiple(before, now, digits * stride / scale), now.step % stride == 0) << sample;
    }
    ASSERT_EQ(now.step, steps) << sample;
    ASSERT_EQ(now.time, limits.end);
  }
}

TEST(Clock, StillTakesAShortStepThatIsNoRoundOff) {
  const TimeConfig limits{.end = 1 + 1e-9, .max_steps = 200000, .cfl = 1, .max_dt = 1e-5};
  Progress now;
  while (!isFinished(now, limits)) now = nextStep(now, limits, 0);
  EXPECT_EQ(now.step, 100001);
}

}  // namespace
}  // namespace brisant::testing
