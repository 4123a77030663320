// A scheme is a type that all three steppers take. They move data; every operation on a cell's values
// is the scheme's or is here, so that they cannot differ in a bit. Only the steppers include this file,
// which keeps a change to the physics quick to compile.
#pragma once

#include "hydro/gravity.hpp"
#include "hydro/hllc_scheme.hpp"
#include "hydro/hybrid_scheme.hpp"
#include "hydro/stepper.hpp"

namespace brisant {

/// `kick` is the cell's Gravity::kickAt along the axis.
template <class Scheme, int Axis, class Real>
BRISANT_INLINE Slopes<Real> halfSlopes(const Stencil<Real>& cell, const Real& kick,
                                       const StepOf<Real>& step) {
  const Real parting = cell.rise_in[kVelocity + Axis] + cell.rise_out[kVelocity + Axis];
  Slopes<Real> slopes{limitedSlopes<Scheme>(cell), isShocked<Axis>(cell), parting, Real(0.0)};
  if (Scheme::kHasOptions && step.gravity.balanced[Axis]) {
    BRISANT_KEEP_BRANCH;
    const Real half_drop = negatedIf(isNegative(kick), Real(magnitude(step.gravity.half_drop[Axis])));
    slopes[kPressure] = balancedHalfSlope<Scheme>(cell, half_drop, slopes[kPressure]);
  }
  return slopes;
}

template <bool HasY, class Real>
BRISANT_INLINE Primitive<Real> accelerated(Primitive<Real> q, const Real (&kicks)[3]) {
  BRISANT_UNROLL
  for (int axis = 0; axis < 3; axis += HasY ? 1 : 2) q[kVelocity + axis] = q[kVelocity + axis] + kicks[axis];
  return q;
}

/// Completes a reconstruction whose slopes are set. `kicks` are the cell's Gravity::kickAt.
template <class Scheme, class Real>
BRISANT_INLINE void predict(Reconstruction<Real>& cell, const Primitive<Real>& q, const Real& specific_volume,
                            const Real (&kicks)[3], const StepOf<Real>& step) {
  constexpr bool kHasY = Scheme::kHasY;
  cell.center =
      compress<kHasY>(Scheme::advect(q, cell, step), q, specific_volume, cell, step.courant, step.frame.gas);
  if (Scheme::hasGravity(step)) cell.center = accelerated<kHasY>(cell.center, kicks);

  if (__builtin_expect(anyOf(Scheme::needsAmending(cell, q, mayHaveVacantFace<kHasY>(cell))), 0)) {
    BRISANT_KEEP_BRANCH;
    const auto vacant = hasVacantFace<kHasY>(cell);
    // Work from the momentum keeps gas cold only if its faces fall with it.
    const bool keeps_kick =
        Scheme::kHasOptions && Scheme::hasGravity(step) && step.gravity.work == GravityWork::Momentum;
    Scheme::amend(cell, q, vacant, keeps_kick ? accelerated<kHasY>(q, kicks) : q, step);
  }
}

/// Repairs an updated cell if need be, adds it to the stats and stores it. It does nothing with one that
/// is not `owned`, but has no branch for that: so a GPU overlaps its divisions with the work around it.
template <class Scheme, class Real>
BRISANT_INLINE void completeCell(const Step<Real>& step, CellIndex at, Conserved<Real> u,
                                 BasicCellStats<Real>& stats, bool owned = true) {
  using Axes = typename Scheme::Axes;
  const BasicSweepFrame<Real>& frame = step.frame;
  const Conserved<Real> kept = step.out.scaling.rounded(u);
  const Real rate = frame.signal_rate(toPrimitive(kept, frame.gas), frame.gas);
  const bool is_sound = !needsRepair<Axes>(kept, frame.gas);
  stats.signal_rate = keptIf(!(owned & is_sound & (stats.signal_rate < rate)), stats.signal_rate, rate);
  step.out.storeIf(owned, at, u);
  if (__builtin_expect(owned & !is_sound, 0)) {
    frame.template applyFloors<Axes>(u, step.in, at, stats);
    step.out.storeIf(true, at, u);
  }
}

/// For tracers, where there is no gravity.
template <class Scheme>
struct WithMassFluxes : Scheme {
  static constexpr bool kMayKeepMassFluxes = true;
};

/// When a stepper learns about gravity. Each instance adds to the time of the build. One without gravity
/// saves a few percent of a step, and one without its options saves a GPU a sixth.
enum class GravityKnown : std::uint8_t { AtRunTime, AtCompileTime, WithItsOptions };

/// Returns use<Scheme>() for the chosen one. This is the one table of schemes.
template <GravityKnown When, class Use>
auto withScheme(const SchemeChoice& choice, const Use& use) {
  const auto useWith = [&]<class Scheme>(Scheme) {
    if constexpr (When == GravityKnown::AtRunTime) {
      return use.template operator()<WithGravity<Scheme, GravityTerms::Unknown>>();
    } else {
      if constexpr (When == GravityKnown::WithItsOptions) {
        if (choice.has_options || (choice.has_gravity && choice.keeps_mass_fluxes))
          return use.template operator()<WithGravity<Scheme, GravityTerms::Present>>();
        if (choice.keeps_mass_fluxes) return use.template operator()<WithMassFluxes<Scheme>>();
      }
      constexpr auto kTerms =
          When == GravityKnown::WithItsOptions ? GravityTerms::Plain : GravityTerms::Present;
      return choice.has_gravity ? use.template operator()<WithGravity<Scheme, kTerms>>()
                                : use.template operator()<Scheme>();
    }
  };
  switch (choice.scheme) {
    case HydroScheme::Hybrid:
    case HydroScheme::Robust:
      return choice.has_y ? useWith(HybridScheme<true>{}) : useWith(HybridScheme<false>{});
    case HydroScheme::Hllc: break;
  }
  return choice.has_y ? useWith(HllcScheme<true>{}) : useWith(HllcScheme<false>{});
}

/// Makes a Kind<Scheme, Real> for the chosen scheme and precision.
template <template <class, class> class Kind, GravityKnown When = GravityKnown::AtRunTime>
std::unique_ptr<Stepper> makeChosen(const SchemeChoice& choice, const Domain& domain, const SweepFrame& frame,
                                    const HydroOptions& options, Timers& timers) {
  return withScheme<When>(choice, [&]<class Scheme>() -> std::unique_ptr<Stepper> {
    if (options.physics.precision == Precision::Single)
      return std::make_unique<Kind<Scheme, float>>(domain, frame, options, timers);
    return std::make_unique<Kind<Scheme, double>>(domain, frame, options, timers);
  });
}

}  // namespace brisant
