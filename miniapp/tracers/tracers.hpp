#pragma once

#include "hydro/row_ends.hpp"
#include "input/config.hpp"
#include "mesh/halo_exchange.hpp"
#include "tracers/tally.hpp"

namespace brisant {

/// Passive tracers, which follow the gas's step with the mass fluxes that it leaves. docs/tracers.md has the
/// method.
class Tracers {
 public:
  /// The components of its fields: the tracers, before and after a step, and three fluxes.
  static int componentsFor(int count) { return count == 0 ? 0 : 2 * count + 3; }
  /// The components in its halos: the tracers, the density, and the fluxes, which are half as deep.
  static int exchangedFor(int count) { return count == 0 ? 0 : count + 3; }

  /// All start at zero. The config and the domain must outlive it. Collective.
  Tracers(const Config& config, const Domain& domain, const SweepFrame& frame, HaloOptions halo,
          Timers& timers);

  /// A component for each tracer: density times the mass fraction.
  const Field& densities() const { return densities_; }
  /// Where the gas's step must leave them.
  const Field& massFluxes() const { return mass_fluxes_; }

  struct GasStep {
    const Field& before;  ///< It is overwritten.
    const Field& after;
    Units units;
    double time;  ///< At the start.
    double dt;
  };

  /// Follows that step. Blocks; collective.
  void advance(const GasStep& step);

 private:
  template <class Real>
  void advanceIn(const GasStep& step);
  /// From densities_ into spare_, by one of so many substeps. Blocks, and returns how many the block needs.
  template <class Real>
  int carry(const GasStep& step, int substeps, Real* old_density, const Real* new_density) const;
  /// The ghost cells that need no message, with the inlets painted over them.
  template <class Real>
  void fillLocally(Real* density, double time) const;
  int agreeOnSubsteps(int mine) const;

  const Domain& domain_;
  const std::vector<Inlet>& inlets_;
  SweepFrame frame_;
  Timers& timers_;
  Field densities_;
  Field spare_;
  Field mass_fluxes_;
  HaloExchange density_halo_;
  HaloExchange tracer_halo_;
  HaloExchange flux_halo_;
  BlockEnds ends_;
  BlockEnds flux_ends_;
  runtime::Buffer<Tally> tally_;
};

}  // namespace brisant
