#pragma once

#include "hydro/reconstruction.hpp"
#include "hydro/step.hpp"

namespace brisant {

/// A rise in pressure, less the weight of the gas that it passes. Across a wall there is neither.
template <class Real>
BRISANT_INLINE Real departureFromBalance(const Real& rise, const Real& half_drop,
                                         const Real& both_densities) {
  return select(Real(0.0) < magnitude(rise), mulAdd(-half_drop, both_densities, rise), Real(0.0));
}

/// The pressure's half slope after Kaeppeli and Mishra: the cell's own weight, and a limited slope of the
/// departure from balance. Gas in discrete balance then has one pressure on both sides of every face.
///
/// Gas whose pressure is nearer to uniform than to balanced keeps its `plain` slope. It is falling, and its
/// weight may be far more than its pressure.
template <class Scheme, class Real>
BRISANT_INLINE Real balancedHalfSlope(const Stencil<Real>& cell, const Real& half_drop, const Real& plain) {
  const Real twice = cell.density + cell.density;
  const Real in = departureFromBalance(cell.rise_in[kPressure], half_drop, twice - cell.rise_in[kDensity]);
  const Real out = departureFromBalance(cell.rise_out[kPressure], half_drop, twice + cell.rise_out[kDensity]);
  const auto is_held_up = magnitude(in) + magnitude(out) <
                          magnitude(cell.rise_in[kPressure]) + magnitude(cell.rise_out[kPressure]);
  return select(is_held_up, mulAdd(half_drop, cell.density, Scheme::halfSlope(in, out)), plain);
}

/// What a compiled stepper takes for granted. Each step tells it the rest.
enum class GravityTerms : std::uint8_t {
  Unknown,
  Present,
  Plain,  ///< Present, with no balanced slope, no work from the momentum and no tracers.
};

/// A scheme with the sources of a constant gravity.
///
/// Momentum gains the weight of the mean of the old and the new density, as a kick before the fluxes and one
/// after them. Energy gains one of two works:
///
/// - That on the mass that crosses each face, half for each cell beside it. It is exactly the potential
///   energy which this mass loses, so a closed box conserves the sum.
/// - The kinetic energy that each kick adds, which leaves the internal energy as it is.
template <class Scheme, GravityTerms Terms>
struct WithGravity : Scheme {
  static constexpr bool kHasOptions = Terms != GravityTerms::Plain;
  static constexpr bool kMayKeepMassFluxes = kHasOptions;

  template <class Scalar>
  BRISANT_INLINE static bool hasGravity(const Step<Scalar>& step) {
    return Terms != GravityTerms::Unknown || step.has_gravity;
  }

  template <int Axis, class Real>
  BRISANT_INLINE static Conserved<Real> inflow(const Conserved<Real>& lower, const Conserved<Real>& upper,
                                               const StepOf<Real>& step) {
    Conserved<Real> gain = Scheme::template inflow<Axis>(lower, upper, step);
    if (!hasGravity(step)) return gain;
    gain[kEnergy] =
        mulAdd(Real(step.gravity.flux_work[Axis]), lower[kDensity] + upper[kDensity], gain[kEnergy]);
    return gain;
  }

  template <class Real>
  BRISANT_INLINE static auto afterX(const Conserved<Real>& u, const Conserved<Real>& inflow,
                                    const StepOf<Real>& step) {
    return Scheme::afterX(kicked(u, step), inflow, step);
  }

  template <class Pending, class Real>
  BRISANT_INLINE static Conserved<Real> afterZ(const Pending& pending, const Conserved<Real>& inflow,
                                               const StepOf<Real>& step) {
    return kicked(Scheme::afterZ(pending, inflow, step), step);
  }

 private:
  template <class Real>
  BRISANT_INLINE static Real workOfKick(const Conserved<Real>& u, const PerAxis<ScalarOf<Real>>& kick) {
    const Real gain[] = {Real(kick.x), Real(kick.y), Real(kick.z)};
    Real midway[3];
    BRISANT_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      midway[axis] = mulAdd(gain[axis], Real(0.5) * u[kDensity], u[kMomentum + axis]);
    return Scheme::Axes::dot(gain, midway);
  }

  template <class Real>
  BRISANT_INLINE static Conserved<Real> kicked(Conserved<Real> u, const StepOf<Real>& step) {
    if (!hasGravity(step)) return u;
    if (kHasOptions && step.gravity.work == GravityWork::Momentum) {
      BRISANT_KEEP_BRANCH;
      u[kEnergy] = u[kEnergy] + workOfKick(u, step.gravity.kick);
    }
    BRISANT_UNROLL
    for (int axis = 0; axis < 3; axis += Scheme::kHasY ? 1 : 2)
      u[kMomentum + axis] = mulAdd(Real(step.gravity.kick[axis]), u[kDensity], u[kMomentum + axis]);
    return u;
  }
};

}  // namespace brisant
