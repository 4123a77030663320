#include <brisant/comm/all_reduce.hpp>

#include "io/diagnostics.hpp"

namespace brisant {
namespace {

using runtime::Partial;

struct StoredState {
  BlockView block;
  const double* values;

  BRISANT_INLINE Conserved<double> at(int i, int j, int k) const {
    Conserved<double> u{};
    BRISANT_UNROLL
    for (int v = 0; v < kVariables; ++v)
      u[v] = values[block.layout.index(i, j, k) + v * block.layout.component_stride];
    return u;
  }
};

struct HashCell {
  StoredState state;

  BRISANT_INLINE void operator()(int i, int j, int k, Partial<Digest>& partial) const {
    const Conserved<double> u = state.at(i, j, k);
    Digest digest;
    BRISANT_UNROLL
    for (int v = 0; v < kVariables; ++v) digest.add(u[v], state.block.position(i, j, k), v);
    partial.add(digest);
  }
};

struct TotalCell {
  using Sum = Partial<Diagnostics::Sum>;
  using Min = Partial<Diagnostics::Min>;
  using Max = Partial<Diagnostics::Max>;
  StoredState state;
  IdealGas gas;

  BRISANT_INLINE void operator()(int i, int j, int k, Sum& mass, Sum& momentum_x, Sum& momentum_y,
                                 Sum& momentum_z, Sum& energy, Min& min_density, Max& max_density,
                                 Min& min_pressure, Max& max_pressure) const {
    const Conserved<double> u = state.at(i, j, k);
    const double pressure = toPrimitive(u, gas).q[kPressure];
    mass.add(u[kDensity]);
    momentum_x.add(u[kMomentum]);
    momentum_y.add(u[kMomentum + 1]);
    momentum_z.add(u[kMomentum + 2]);
    energy.add(u[kEnergy]);
    min_density.add(u[kDensity]);
    max_density.add(u[kDensity]);
    min_pressure.add(pressure);
    max_pressure.add(pressure);
  }
};

}  // namespace

Diagnostics::Diagnostics(const Domain& domain, double gamma)
    : domain_(domain), gas_(gamma), digest_(domain.queue), totals_(domain.queue) {}

Digest Diagnostics::digest(const Field& state) {
  runtime::reduce("digest", digest_, domain_.block.range(),
                  HashCell{{BlockView(domain_), state.component(0)}});
  return runtime::allReduce<Digest>(domain_.ranks, digest_.value());
}

Totals Diagnostics::totals(const Field& state) {
  runtime::reduce("totals", totals_, domain_.block.range(),
                  TotalCell{{BlockView(domain_), state.component(0)}, gas_});
  const auto [mass, momentum_x, momentum_y, momentum_z, energy, min_density, max_density, min_pressure,
              max_pressure] = runtime::allReduce(domain_.ranks, totals_);
  Totals totals{
      {mass.rounded(), momentum_x.rounded(), momentum_y.rounded(), momentum_z.rounded(), energy.rounded()},
      min_density,
      max_density,
      min_pressure,
      max_pressure};
  for (double& total : totals.conserved) total *= domain_.mesh.cellVolume();
  return totals;
}

}  // namespace brisant
