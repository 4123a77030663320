// The ideal gas and its two sets of variables. Real is double, or a SIMD vector of doubles.
#pragma once

#include "hydro/arithmetic.hpp"

namespace brisant {

struct IdealGas {
  IdealGas() = default;
  explicit IdealGas(double ratio)
      : gamma(ratio),
        gamma_less_one(ratio - 1),
        heat_capacity(1 / (ratio - 1)),
        root_gamma(std::sqrt(ratio)) {}

  double gamma;
  double gamma_less_one;
  double heat_capacity;  ///< Internal energy per unit of pressure.
  double root_gamma;
};

/// Five numbers that belong together. Its tag keeps primitive and conserved variables apart.
template <class Real, class Tag>
struct Variables {
  static constexpr int kCount = 5;
  Real values[kCount];

  BRISANT_INLINE Real& operator[](int index) { return values[index]; }
  BRISANT_INLINE const Real& operator[](int index) const { return values[index]; }

  BRISANT_INLINE friend Variables operator+(const Variables& a, const Variables& b) {
    return {{a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4]}};
  }
  BRISANT_INLINE friend Variables operator-(const Variables& a, const Variables& b) {
    return {{a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3], a[4] - b[4]}};
  }
};

/// Density, three velocities and pressure.
template <class Real>
using Primitive = Variables<Real, struct PrimitiveTag>;
/// Density, three momenta and total energy, all per volume; or their fluxes.
template <class Real>
using Conserved = Variables<Real, struct ConservedTag>;

inline constexpr int kDensity = 0;
inline constexpr int kVelocity = 1;  ///< Plus the axis.
inline constexpr int kMomentum = 1;  ///< Plus the axis.
inline constexpr int kPressure = 4;
inline constexpr int kEnergy = 4;

/// A cell's primitive variables, with two by-products that are worth keeping.
template <class Real>
struct Cell {
  Primitive<Real> q;
  Real specific_volume;
  Real internal_energy;
};

template <class Real>
BRISANT_INLINE Cell<Real> toPrimitive(const Conserved<Real>& u, const IdealGas& gas) {
  const Real volume = reciprocal(u[kDensity]);
  const Real vx = u[kMomentum] * volume;
  const Real vy = u[kMomentum + 1] * volume;
  const Real vz = u[kMomentum + 2] * volume;
  const Real twice_kinetic = mulAdd(u[kMomentum], vx, mulAdd(u[kMomentum + 1], vy, u[kMomentum + 2] * vz));
  const Real internal = mulAdd(Real(-0.5), twice_kinetic, u[kEnergy]);
  return {{{u[kDensity], vx, vy, vz, Real(gas.gamma_less_one) * internal}}, volume, internal};
}

template <class Real>
BRISANT_INLINE Real speedSquared(const Primitive<Real>& q) {
  return mulAdd(q[kVelocity], q[kVelocity],
                mulAdd(q[kVelocity + 1], q[kVelocity + 1], q[kVelocity + 2] * q[kVelocity + 2]));
}

BRISANT_INLINE Conserved<double> toConserved(const Primitive<double>& q, const IdealGas& gas) {
  const double density = q[kDensity];
  return {{density, density * q[kVelocity], density * q[kVelocity + 1], density * q[kVelocity + 2],
           mulAdd(0.5 * density, speedSquared(q), q[kPressure] / gas.gamma_less_one)}};
}

template <class Real>
BRISANT_INLINE Real soundSpeed(const Cell<Real>& cell, const IdealGas& gas) {
  return squareRoot(Real(gas.gamma) * cell.q[kPressure] * cell.specific_volume);
}

/// One number for each axis of the sweep; zero on an axis that is switched off.
struct PerAxis {
  double x, y, z;
};

/// The sum over the axes of (|u| + c) / dx. The time step is cfl over the largest of these.
struct SignalRate {
  PerAxis inverse_spacing;
  double inverse_spacing_sum;

  template <class Real>
  BRISANT_INLINE Real operator()(const Cell<Real>& cell, const IdealGas& gas) const {
    const Primitive<Real>& q = cell.q;
    Real rate = Real(inverse_spacing.x) * magnitude(q[kVelocity]);
    rate = mulAdd(Real(inverse_spacing.y), magnitude(q[kVelocity + 1]), rate);
    rate = mulAdd(Real(inverse_spacing.z), magnitude(q[kVelocity + 2]), rate);
    return mulAdd(Real(inverse_spacing_sum), soundSpeed(cell, gas), rate);
  }
};

}  // namespace brisant
