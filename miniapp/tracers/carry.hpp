#pragma once

#include "hydro/row_ends.hpp"
#include "tracers/advection.hpp"
#include "tracers/tally.hpp"

namespace brisant {

/// One step of the tracers, or one of its equal substeps. The axes are the sweep's.
template <class Real>
struct Carry {
  FrameLayout layout;
  Int3 size;
  /// Where the kernel finds the densities and the fluxes past the block.
  BlockEnds ends;
  BlockEnds flux_ends;
  const Real* fluxes[3];
  PerAxis<Real> courant;  ///< Makes a flux the density that it moves, in the step's units.
  Real to_working;        ///< Takes a stored density to those units.
  const Real* old_density;
  const Real* new_density;
  const Real* old_tracers;
  Real* new_tracers;
  int tracers;
  std::int64_t tracer_stride;
  Tally* tally;

  BRISANT_INLINE Real inWorkingUnits(Real stored) const {
    return kIsSingle<Real> ? to_working * stored : stored;
  }

  /// Of a cell's axes, which are x, y and z, or else x and z.
  template <int Axes>
  BRISANT_INLINE static int sweepAxisOf(int axis) {
    return axis == Axes - 1 ? 2 : axis;
  }
  template <int Axes>
  BRISANT_INLINE CellIndex strideOf(int axis) const {
    return axis == 0 ? 1 : (axis == Axes - 1 ? layout.stride_z : layout.stride_y);
  }

  template <int Axes>
  BRISANT_INLINE advection::Around<Real, Axes> fluxesAround(CellIndex at) const {
    advection::Around<Real, Axes> around;
    BRISANT_UNROLL
    for (int axis = 0; axis < Axes; ++axis) {
      const Real* const lower = fluxes[sweepAxisOf<Axes>(axis)] + at;
      around.values[axis][0] = lower[0];
      around.values[axis][1] = lower[strideOf<Axes>(axis)];
    }
    return around;
  }

  template <int Axes>
  BRISANT_INLINE advection::Masses<Real, Axes> massesOf(const advection::Around<Real, Axes>& around) const {
    advection::Masses<Real, Axes> masses;
    BRISANT_UNROLL
    for (int way = 0; way < 2 * Axes; ++way)
      masses.values[way / 2][way % 2] = courant[sweepAxisOf<Axes>(way / 2)] * around.values[way / 2][way % 2];
    return masses;
  }
};

}  // namespace brisant
