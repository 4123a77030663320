#pragma once

#include <cstring>

#include "input/config.hpp"
#include "state/sweep_frame.hpp"

namespace brisant {

/// What picks the type that withScheme hands to a stepper.
struct SchemeChoice {
  HydroScheme scheme = HydroScheme::Hllc;
  bool has_gravity = false;
  bool has_y = false;
  bool has_options = false;  ///< A balanced slope, or work from the momentum.
  bool keeps_mass_fluxes = false;
};

/// A constant acceleration, as one step applies it along the sweep's axes.
template <class Real>
struct Gravity {
  PerAxis<Real> kick;       ///< g dt / 2.
  PerAxis<Real> half_drop;  ///< g dx / 2: what a unit of mass gains from a cell's centre to its upper face.
  PerAxis<Real> flux_work;  ///< The same, or zero if the work is not taken from the fluxes.
  /// By axis and side, the index of the ghost cell that is a mirror image, or of no cell.
  int images[3][2];
  bool balanced[3];  ///< By axis, whether the pressure's slope allows for the weight of the gas.
  GravityWork work;

  /// A mirror image falls the other way. Otherwise gas would leak through the wall.
  BRISANT_INLINE Real kickAt(int axis, int index) const {
    return negatedIf(index == images[axis][0] || index == images[axis][1], kick[axis]);
  }

  /// In a step's own units and number type.
  template <class Other>
  Gravity<Other> in(const Units& units) const {
    const double energy = std::ldexp(1.0, -2 * units.velocity);
    Gravity<Other> other{kick.times(std::ldexp(1.0, units.time() - units.velocity)).template as<Other>(),
                         half_drop.times(energy).template as<Other>(),
                         flux_work.times(energy).template as<Other>(),
                         {},
                         {},
                         work};
    std::memcpy(other.images, images, sizeof images);
    std::memcpy(other.balanced, balanced, sizeof balanced);
    return other;
  }
};

/// Everything that one step reads and writes, in the frame's units. Real is double or float.
template <class Real>
struct Step {
  BasicSweepFrame<Real> frame;
  StateArrays<Real> in;
  StateArrays<Real> out;
  PerAxis<Real> courant;  ///< dt / dx.
  PerAxis<Real> aspect;   ///< Each of those over x's: exactly 1 where the spacings are equal.
  Gravity<Real> gravity;
  bool has_gravity;
  bool is_robust;  ///< The hybrid and the robust scheme are one compiled type.
  /// For tracers: by axis, through each cell's lower face, and through the block's last faces. Else null.
  Real* mass_fluxes[3];

  BRISANT_INLINE bool keepsMassFluxes() const { return mass_fluxes[0] != nullptr; }

  /// Of the cell at `at`, whose index along the axis is `place`.
  template <int Axis>
  BRISANT_INLINE void keepMassFluxes(CellIndex at, int place, const Conserved<Real>& lower,
                                     const Conserved<Real>& upper) const {
    const CellIndex stride = Axis == 0 ? 1 : (Axis == 1 ? frame.stride_y : frame.stride_z);
    mass_fluxes[Axis][at] = lower[kDensity];
    if (place == frame.size[Axis] - 1) mass_fluxes[Axis][at + stride] = upper[kDensity];
  }

  /// This step of length 1, stretched to dt.
  BRISANT_INLINE Step lasting(Real dt) const {
    Step step = *this;
    step.courant = courant.times(dt);
    step.gravity.kick = gravity.kick.times(dt);
    return step;
  }
};
/// For a Real that may be a vector.
template <class Real>
using StepOf = Step<ScalarOf<Real>>;

}  // namespace brisant
