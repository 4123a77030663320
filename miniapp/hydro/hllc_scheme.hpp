#pragma once

#include "hydro/reconstruction.hpp"
#include "hydro/riemann.hpp"
#include "hydro/step.hpp"

namespace brisant {

/// MUSCL-Hancock with HLLC fluxes, which it adds along x, then y, then z. Its members are what a stepper
/// asks of any scheme, and a derived scheme may replace each. The stencil is fixed: a slope comes from a cell
/// and its two neighbours. Without HasY nothing along y is called or read.
template <bool HasY>
struct HllcScheme {
  static constexpr bool kHasY = HasY;
  static constexpr bool kHasOptions = false;  ///< See GravityTerms.
  static constexpr bool kMayKeepMassFluxes = false;
  using Axes = NestedAxes;

  template <class Scalar>
  BRISANT_INLINE static bool hasGravity(const Step<Scalar>& /*step*/) {
    return false;
  }

  /// A cell as its neighbours' slopes see it.
  template <class Real>
  BRISANT_INLINE static Primitive<Real> unmarked(const Primitive<Real>& q) {
    return q;
  }

  /// The limiter: a variable's change from a cell's centre to its upper face.
  template <class Real>
  BRISANT_INLINE static Real halfSlope(Real rise_in, Real rise_out) {
    return limitedHalfSlope(rise_in, rise_out);
  }

  /// Half a step of each variable's drift along the cell's slopes.
  template <class Real>
  BRISANT_INLINE static Advection<Real> advect(const Primitive<Real>& q, const Reconstruction<Real>& s,
                                               const StepOf<Real>& step) {
    const Real kx(-step.courant.x);
    const Real ky(-step.courant.y);
    const Real kz(-step.courant.z);
    Advection<Real> h{q, mulAdd(kx, s.x[kVelocity], kz * s.z[kVelocity + 2])};
    if constexpr (HasY) h.compression = mulAdd(ky, s.y[kVelocity + 1], h.compression);
    BRISANT_UNROLL
    for (int v = 0; v < q.kCount; ++v) {
      h.q[v] = mulAdd(kz * q[kVelocity + 2], s.z[v], h.q[v]);
      h.q[v] = mulAdd(kx * q[kVelocity], s.x[v], h.q[v]);
      if constexpr (HasY) h.q[v] = mulAdd(ky * q[kVelocity + 1], s.y[v], h.q[v]);
    }
    return h;
  }

  /// Few cells are changed after the predictor, and only those that need it go to `amend`. One with a
  /// `vacant` face, which is not positive, falls back to first order and holds `uniform`.
  template <class Real>
  BRISANT_INLINE static MaskOf<Real> needsAmending(const Reconstruction<Real>& /*cell*/,
                                                   const Primitive<Real>& /*q*/, const MaskOf<Real>& vacant) {
    return vacant;
  }
  template <class Real>
  BRISANT_INLINE static void amend(Reconstruction<Real>& cell, const Primitive<Real>& /*q*/,
                                   const MaskOf<Real>& vacant, const Primitive<Real>& uniform,
                                   const StepOf<Real>& /*step*/) {
    makeFirstOrder<HasY>(cell, vacant, uniform);
  }

  /// What `flux` is handed for a cell's lower or upper face. The sweeps only carry it there.
  template <int Axis, bool Upper, class Real>
  BRISANT_INLINE static Primitive<Real> face(const Reconstruction<Real>& cell) {
    return Upper ? cell.center + cell.along(Axis) : cell.center - cell.along(Axis);
  }

  template <int Axis, class Real>
  BRISANT_INLINE static Conserved<Real> flux(const Primitive<Real>& left, const Primitive<Real>& right,
                                             const StepOf<Real>& step) {
    return hllcFlux<Axis>(left, right, step.frame.gas);
  }

  /// What a cell gains from the fluxes through its two faces on an axis.
  template <int Axis, class Real>
  BRISANT_INLINE static Conserved<Real> inflow(const Conserved<Real>& lower, const Conserved<Real>& upper,
                                               const StepOf<Real>& /*step*/) {
    return lower - upper;
  }

  /// A cell takes its inflows in three stages, each of which returns what the next one needs.
  template <class Real>
  BRISANT_INLINE static Conserved<Real> afterX(const Conserved<Real>& u, const Conserved<Real>& inflow,
                                               const StepOf<Real>& step) {
    return applyFluxes(u, step.courant.x, inflow);
  }
  template <class Real>
  BRISANT_INLINE static Conserved<Real> afterY(const Conserved<Real>& u, const Conserved<Real>& inflow,
                                               const StepOf<Real>& step) {
    return applyFluxes(u, step.courant.y, inflow);
  }
  template <class Real>
  BRISANT_INLINE static Conserved<Real> afterZ(const Conserved<Real>& u, const Conserved<Real>& inflow,
                                               const StepOf<Real>& step) {
    return applyFluxes(u, step.courant.z, inflow);
  }
};

}  // namespace brisant
