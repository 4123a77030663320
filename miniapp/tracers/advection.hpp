// How one cell hands on a tracer, given the masses that the gas's step moved through its faces.
//
// A face carries the fraction of the cell that the mass leaves, reconstructed as in MUSCL-Hancock. That cell
// scales its slopes, so that its faces and the mass that stays behind are within the range of itself and its
// six neighbours. A new fraction is then a mean of values in range, provided that no cell gives more than it
// has.
//
// Sums take x and its twin first, and a cell's two faces together, so mirrored or transposed states stay so.
#pragma once

#include "hydro/reconstruction.hpp"

namespace brisant::advection {

/// Adds an axis's term to a sum over the axes. The compiler may not drop an addition to zero by itself.
template <class Real>
BRISANT_INLINE Real plus(int axis, Real sum, Real term) {
  return axis == 0 ? term : sum + term;
}

/// A value below and above a cell along each of its axes: x, y and z, or else x and z.
template <class Real, int Axes>
struct Around {
  Real values[Axes][2];

  /// Of term(axis, side) over all faces.
  template <class Term>
  BRISANT_INLINE static Real sum(const Term& term) {
    Real total = 0;
    BRISANT_UNROLL
    for (int axis = 0; axis < Axes; ++axis) total = plus(axis, total, term(axis, 0) + term(axis, 1));
    return total;
  }
};

/// The densities that a step moves up through a cell's faces.
template <class Real, int Axes>
struct Masses : Around<Real, Axes> {
  /// Each face has one donor, even if nothing passes it.
  BRISANT_INLINE bool leaves(int axis, int side) const {
    return isNegative(this->values[axis][side]) == (side == 0);
  }
  BRISANT_INLINE Real outward(int axis, int side) const {
    return side == 0 ? -this->values[axis][side] : this->values[axis][side];
  }
  /// One addition, where a select would take a GPU three instructions.
  BRISANT_INLINE Real twiceLeaving(int axis, int side) const {
    return magnitude(this->values[axis][side]) + outward(axis, side);
  }

  BRISANT_INLINE Real twiceOutflow() const {
    return this->sum([&](int axis, int side) { return twiceLeaving(axis, side); });
  }
  BRISANT_INLINE Real netOutflow() const {
    return this->sum([&](int axis, int side) { return outward(axis, side); });
  }
};

/// What the gas's step means for a cell's faces, in shares of its mass. It serves all tracers.
template <class Real, int Axes>
struct Flow {
  Real courant[Axes];  ///< The mean of the masses through two faces.
  Real staying;
  bool is_rough;   ///< The cell gives most of its mass, or gains many times as much.
  Real taken = 0;  ///< Half slopes of up to 1 take at most this much tracer from the mass that stays.

  BRISANT_INLINE Flow(const Masses<Real, Axes>& masses, Real specific_volume) {
    const Real half_volume = Real(0.5) * specific_volume;
    const Real leaving = masses.twiceOutflow() * half_volume;
    staying = leaving < 1 ? 1 - leaving : 0;
    is_rough = (leaving > Real(0.9)) | (masses.netOutflow() * specific_volume < -15);
    BRISANT_UNROLL
    for (int axis = 0; axis < Axes; ++axis) {
      courant[axis] = (masses.values[axis][0] + masses.values[axis][1]) * half_volume;
      const Real upwards = (masses.twiceLeaving(axis, 1) - masses.twiceLeaving(axis, 0)) * half_volume;
      taken = plus(axis, taken, magnitude(upwards - leaving * courant[axis]));
    }
  }
};

template <class Real>
BRISANT_INLINE Real furtherFromZero(Real a, Real b) {
  return keptIf(magnitude(a) > magnitude(b), a, b);
}

/// The fractions on a cell's faces, half a step on. Only those where mass leaves mean anything.
template <class Real, int Axes>
BRISANT_INLINE Around<Real, Axes> faceFractions(Real fraction, const Around<Real, Axes>& neighbours,
                                                const Flow<Real, Axes>& flow) {
  Real slopes[Axes];
  Real drift = 0;
  Real steepest = 0;
  Real room = 0;  // some neighbour is this far above the fraction, and another this far below
  BRISANT_UNROLL
  for (int axis = 0; axis < Axes; ++axis) {
    const Real rise_in = fraction - neighbours.values[axis][0];
    const Real rise_out = neighbours.values[axis][1] - fraction;
    slopes[axis] = limitedHalfSlope(rise_in, rise_out);
    drift = plus(axis, drift, flow.courant[axis] * slopes[axis]);
    steepest = axis == 0 ? slopes[axis] : furtherFromZero(steepest, slopes[axis]);
    const Real lesser = select(differInSign(rise_in, rise_out), Real(0), nearerZero(rise_in, rise_out));
    room = axis == 0 ? lesser : furtherFromZero(room, lesser);
  }

  // Where the fraction is smooth, the slopes are half the room and neither limit acts.
  const Real on_faces = magnitude(steepest) + magnitude(drift);
  const Real taken = magnitude(steepest) * flow.taken;
  const Real allowed = magnitude(room) * flow.staying;
  if (on_faces > magnitude(room) || taken > allowed) {
    const bool faces_bind = on_faces * flow.staying >= taken;
    const Real share = (faces_bind ? magnitude(room) : allowed) / (faces_bind ? on_faces : taken);
    drift = share * drift;
    BRISANT_UNROLL
    for (Real& slope : slopes) slope = share * slope;
  }
  Around<Real, Axes> faces;
  BRISANT_UNROLL
  for (int axis = 0; axis < Axes; ++axis) {
    faces.values[axis][0] = (fraction - drift) - slopes[axis];
    faces.values[axis][1] = (fraction - drift) + slopes[axis];
  }
  return faces;
}

/// Most cells lie far from any front. faceFractions would give all their faces their own fraction.
template <class Real, int Axes>
BRISANT_INLINE bool isFlat(Real fraction, const Around<Real, Axes>& neighbours) {
  bool is_flat = true;
  BRISANT_UNROLL
  for (int way = 0; way < 2 * Axes; ++way) is_flat &= neighbours.values[way / 2][way % 2] == fraction;
  return is_flat;
}

/// tracer / density, which is exactly 1 where they are equal.
template <class Real>
BRISANT_INLINE Real fractionOf(Real tracer, Real density, Real specific_volume) {
  const Real close = tracer * specific_volume;
  return mulAdd(mulAdd(-close, density, tracer), specific_volume, close);
}

/// A face's term in the conservative update, written as a change of the fraction so that a uniform one has
/// none. The new fraction is the old one, less the sum of these over the new density.
template <class Real>
BRISANT_INLINE Real lostThrough(Real face, Real outward_mass, Real fraction) {
  return outward_mass * (face - fraction);
}

/// Takes off round-off past 0 and 1, and the far tail of a front, whose subnormal numbers would slow a CPU.
template <class Real>
BRISANT_INLINE Real tidied(Real fraction) {
  if (isBelow(fraction, PowerOfTwo{kIsSingle<Real> ? -60 : -200})) return 0;
  return isBelow(fraction, PowerOfTwo{0}) ? fraction : 1;
}

}  // namespace brisant::advection
