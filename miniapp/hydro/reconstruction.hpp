// MUSCL-Hancock: limited slopes, and a half-step predictor of the states at a cell's faces.
#pragma once

#include "state/floors.hpp"

namespace brisant {

/// Half the monotonised-central slope, from the rises into and out of a cell: the change from the
/// cell's centre to its upper face.
template <class Real>
BRISANT_INLINE Real limitedHalfSlope(Real rise_in, Real rise_out) {
  if constexpr (kIsSingle<Real>) {  // the same value, by instructions that only floats have
    return limitedBy(Real(0.25) * (rise_in + rise_out), rise_in, rise_out);
  } else {
    const Real central = quarterIfAlike(rise_in, rise_out) * (rise_in + rise_out);
    return nearerZero(central, nearerZero(rise_in, rise_out));
  }
}

/// What a cell's slopes along one axis come from.
template <class Real>
struct Stencil {
  Primitive<Real> rise_in, rise_out;
  Real density;
  Real pressure_below, pressure_above;
};

template <class Scheme, class Real>
BRISANT_INLINE Stencil<Real> stencilOf(Primitive<Real> below, Primitive<Real> q, Primitive<Real> above) {
  below = Scheme::unmarked(below);
  q = Scheme::unmarked(q);
  above = Scheme::unmarked(above);
  return {q - below, above - q, q[kDensity], below[kPressure], above[kPressure]};
}

template <class Scheme, class Real>
BRISANT_INLINE Primitive<Real> limitedSlopes(const Stencil<Real>& cell) {
  Primitive<Real> slopes;
  BRISANT_UNROLL
  for (int v = 0; v < kVariables; ++v) slopes[v] = Scheme::halfSlope(cell.rise_in[v], cell.rise_out[v]);
  return slopes;
}

/// A cell's half slopes along one axis.
template <class Real>
struct Slopes : Primitive<Real> {
  MaskOf<Real> shocked;
  Real parting;    ///< The velocity along the axis of the cell above, less that of the cell below.
  Real face_sign;  ///< +0, or -0 if the faces on this axis ask for the HLLE flux.

  BRISANT_INLINE void dropIf(const MaskOf<Real>& condition) {
    BRISANT_UNROLL
    for (Real& slope : this->values) slope = select(condition, Real(0.0), slope);
  }
};

/// Whether a cell's two neighbours close in on it, with pressures more than a factor of two apart.
template <int Axis, class Real>
BRISANT_INLINE auto isShocked(const Stencil<Real>& cell) {
  const Primitive<Real> rise = cell.rise_in + cell.rise_out;
  const Real jump = magnitude(rise[kPressure]);
  return both(isNegative(rise[kVelocity + Axis]),
              either(cell.pressure_below < jump, cell.pressure_above < jump));
}

/// A cell half a step on. Its faces on an axis hold center - slope and center + slope.
template <class Real>
struct Reconstruction {
  Primitive<Real> center;
  Slopes<Real> x, y, z;

  BRISANT_INLINE const Slopes<Real>& along(int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
};

/// What half a step of flow does to a cell, before its pressure acts.
template <class Real>
struct Advection {
  Primitive<Real> q;
  Real compression;  ///< Minus the divergence of the velocity, times dt / 2.
};

/// Completes half a step of the primitive equations. `courant` is dt / dx; with half slopes that makes
/// the half. Without HasY the y slopes are not read.
template <bool HasY, class Real>
BRISANT_INLINE Primitive<Real> compress(const Advection<Real>& advected, const Primitive<Real>& q,
                                        const Real& specific_volume, const Reconstruction<Real>& s,
                                        const PerAxis<ScalarOf<Real>>& courant, const GasOf<Real>& gas) {
  Primitive<Real> h = advected.q;
  h[kDensity] = mulAdd(q[kDensity], advected.compression, h[kDensity]);
  BRISANT_UNROLL
  for (int axis = 0; axis < 3; axis += HasY ? 1 : 2) {
    h[kVelocity + axis] =
        mulAdd(Real(-courant[axis]) * specific_volume, s.along(axis)[kPressure], h[kVelocity + axis]);
  }
  h[kPressure] = mulAdd(Real(gas.gamma) * q[kPressure], advected.compression, h[kPressure]);
  return h;
}

template <class Real>
BRISANT_INLINE auto hasVacantFace(const Primitive<Real>& center, const Primitive<Real>& slope) {
  return either(
      isBelow(center[kDensity] - magnitude(slope[kDensity]), PowerOfTwo{Limits<Real>::kLeastFaceDensity}),
      isBelow(center[kPressure] - magnitude(slope[kPressure]), PowerOfTwo{Limits<Real>::kLeastFacePressure}));
}

template <bool HasY, class Real>
BRISANT_INLINE auto hasVacantFace(const Reconstruction<Real>& cell) {
  if constexpr (kIsSingle<Real>) {  // the same answer; a GPU takes the larger of two floats in one
                                    // instruction
    Primitive<Real> steepest = cell.x;
    BRISANT_UNROLL
    for (int v = kDensity; v <= kPressure; v += kPressure - kDensity) {
      steepest[v] = larger(magnitude(cell.x[v]), magnitude(cell.z[v]));
      if constexpr (HasY) steepest[v] = larger(steepest[v], magnitude(cell.y[v]));
    }
    return hasVacantFace(cell.center, steepest);
  } else {
    auto vacant = either(hasVacantFace(cell.center, cell.x), hasVacantFace(cell.center, cell.z));
    if constexpr (HasY) vacant = either(vacant, hasVacantFace(cell.center, cell.y));
    return vacant;
  }
}

/// True of every cell with a vacant face, and of few others.
template <bool HasY, class Real>
BRISANT_INLINE auto mayHaveVacantFace(const Reconstruction<Real>& cell) {
  if constexpr (std::is_same_v<Real, double>) {
    // Read as floats, high words keep their order, and a GPU needs no FP64 unit for them. A centre whose high
    // word is two above a slope's exceeds it by more than 2^-21 of the slope.
    static_assert(Limits<double>::kLeastFaceDensity == Limits<double>::kLeastFacePressure);
    constexpr PowerOfTwo kLeastSlope{Limits<double>::kLeastFaceDensity + 22};
    const auto roughly = [](double slope) { return magnitude(bitCast<float>(highWord(slope))); };
    bool may = false;
    BRISANT_UNROLL
    for (int v = kDensity; v <= kPressure; v += kPressure - kDensity) {
      float steepest = larger(roughly(cell.z[v]), bitCast<float>(kLeastSlope.highWord()));
      steepest = larger(HasY ? larger(roughly(cell.x[v]), roughly(cell.y[v])) : roughly(cell.x[v]), steepest);
      may = may || highWord(cell.center[v]) <= bitCast<std::int32_t>(steepest) + 1;
    }
    return may;
  } else {
    return hasVacantFace<HasY>(cell);
  }
}

template <class Real>
BRISANT_INLINE Primitive<Real> selected(const MaskOf<Real>& condition, const Primitive<Real>& if_true,
                                        Primitive<Real> otherwise) {
  BRISANT_UNROLL
  for (int v = 0; v < kVariables; ++v) otherwise[v] = select(condition, if_true[v], otherwise[v]);
  return otherwise;
}

/// Where `chosen`, a cell loses its slopes and holds q.
template <bool HasY, class Real>
BRISANT_INLINE void makeFirstOrder(Reconstruction<Real>& cell, const MaskOf<Real>& chosen,
                                   const Primitive<Real>& q) {
  cell.center = selected(chosen, q, cell.center);
  cell.x.dropIf(chosen);
  if constexpr (HasY) cell.y.dropIf(chosen);
  cell.z.dropIf(chosen);
}

}  // namespace brisant
