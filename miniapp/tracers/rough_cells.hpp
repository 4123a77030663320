// The kernel's update is a change of the fraction. That loses digits in a cell which gives most of its mass,
// or which gains many times as much. Such cells are few, and are done again here, with the same faces.
#pragma once

#include <brisant/launch/atomics.hpp>

#include "tracers/advection.hpp"
#include "tracers/carry.hpp"

namespace brisant {

template <class Real, int Axes>
struct RedoRoughCell {
  using Around = advection::Around<Real, Axes>;
  using Masses = advection::Masses<Real, Axes>;

  Carry<Real> carry;

  BRISANT_INLINE void operator()(int i, int j, int k) const {
    const CellIndex at = carry.layout.index(i, j, k);
    const Masses masses = massesOf(at);
    const Real before = densityOf(at);
    if (!advection::Flow<Real, Axes>(masses, reciprocal(before)).is_rough) return;

    const Real after = carry.inWorkingUnits(carry.new_density[at]);
    const Real outflow = Real(0.5) * masses.twiceOutflow();
    const bool is_floored = before <= masses.netOutflow();
    if (outflow > before && !is_floored) {
      const Real wish = larger(outflow / before, (outflow - masses.netOutflow()) / after);
      runtime::gridAtomicAdd(
          carry.tally->wishes[wish < kMostSubsteps ? static_cast<int>(wish) + 1 : kMostSubsteps], 1);
    }
    for (int tracer = 0; tracer < carry.tracers; ++tracer) {
      const Real* const old = carry.old_tracers + tracer * carry.tracer_stride;
      const Real fraction =
          is_floored ? fractionOf(old, at) : clipped(massLeft(old, at, masses) / after, old, at);
      carry.new_tracers[tracer * carry.tracer_stride + at] =
          advection::tidied(fraction) * carry.new_density[at];
    }
  }

 private:
  BRISANT_INLINE CellIndex beside(CellIndex at, int axis, int side) const {
    const CellIndex stride = carry.template strideOf<Axes>(axis);
    return side == 0 ? at - stride : at + stride;
  }
  BRISANT_INLINE Real densityOf(CellIndex at) const { return carry.inWorkingUnits(carry.old_density[at]); }
  BRISANT_INLINE Real fractionOf(const Real* old, CellIndex at) const {
    return advection::fractionOf(carry.inWorkingUnits(old[at]), densityOf(at), reciprocal(densityOf(at)));
  }
  BRISANT_INLINE Masses massesOf(CellIndex at) const {
    return carry.massesOf(carry.template fluxesAround<Axes>(at));
  }

  BRISANT_INLINE Around facesOf(const Real* old, CellIndex at) const {
    Around neighbours;
    BRISANT_UNROLL
    for (int way = 0; way < 2 * Axes; ++way)
      neighbours.values[way / 2][way % 2] = fractionOf(old, beside(at, way / 2, way % 2));
    return advection::faceFractions(fractionOf(old, at), neighbours,
                                    {massesOf(at), reciprocal(densityOf(at))});
  }

  /// The tracer's new density, in the step's units.
  BRISANT_INLINE Real massLeft(const Real* old, CellIndex at, const Masses& masses) const {
    const Around own = facesOf(old, at);
    return carry.inWorkingUnits(old[at]) - Around::sum([&](int axis, int side) {
             const Real face = masses.leaves(axis, side)
                                   ? own.values[axis][side]
                                   : facesOf(old, beside(at, axis, side)).values[axis][1 - side];
             return masses.outward(axis, side) * face;
           });
  }

  /// To the range of the cells that it can have drawn on, which are at most two moves away.
  BRISANT_INLINE Real clipped(Real fraction, const Real* old, CellIndex at) const {
    constexpr int kWays = 2 * Axes + 1;
    const auto moved = [&](CellIndex from, int way) {
      return way == 2 * Axes ? from : beside(from, way / 2, way % 2);
    };
    Real least = 1;
    Real greatest = 0;
    for (int first = 0; first < kWays; ++first) {
      for (int second = first; second < kWays; ++second) {
        const Real other = fractionOf(old, moved(moved(at, first), second));
        least = other < least ? other : least;
        greatest = other > greatest ? other : greatest;
      }
    }
    return fraction < least ? least : (fraction > greatest ? greatest : fraction);
  }
};

}  // namespace brisant
