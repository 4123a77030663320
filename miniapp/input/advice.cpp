#include "input/advice.hpp"

#include <algorithm>
#include <cmath>

#include "support/console.hpp"

namespace brisant {
namespace {

void advise(const Config& config, const std::string& key, const std::string& advice) {
  warn(config.origins.fault(key, advice).what());
}

void warnOfUnsteadyBoundaries(const Config& config) {
  for (const Choice<Face>& face : kChoices<Face>) {
    const int axis = axisOf(face.value);
    const int side = sideOf(face.value);
    const double inwards = side == 0 ? config.hydro.gravity[axis] : -config.hydro.gravity[axis];
    const bool is_covered = std::ranges::any_of(config.hydro.inlets, [&](const Inlet& inlet) {
      return inlet.face == face.value && inlet.region.shape == Shape::All;
    });
    if (is_covered) continue;
    const std::string key = fmt::format("boundary.{}", "xyz"[axis]);
    if (inwards > 0 && config.mesh.boundary(face.value) == Boundary::Outflow) {
      advise(
          config, key,
          fmt::format("gravity pulls gas in through the outflow boundary at {}, so the mass can grow without "
                      "bound; an atmosphere rests under a \"hydrostatic\" one",
                      face.name));
    } else if (inwards < 0 && config.mesh.boundary(face.value) == Boundary::Hydrostatic) {
      advise(
          config, key,
          fmt::format("the hydrostatic boundary at {} lies under the gas, where small motions can grow; an "
                      "atmosphere rests on a \"reflecting\" one",
                      face.name));
    }
  }
}

void warnOfIdleGravityKeys(const Config& config) {
  if (config.hydro.hasGravity()) return;
  const std::string idle = "has no effect, since gravity.acceleration is zero";
  if (config.hydro.balanced) advise(config, "gravity.balanced", idle);
  if (config.hydro.work != GravityWork::Fluxes) advise(config, "gravity.work", idle);
  if (config.initial.balance) advise(config, "initial.balance", idle);
}

/// Whether gas enters through part of a boundary, faster than its own sound.
bool isJet(const Inlet& inlet, double gamma) {
  const Region& gas = inlet.region;
  const double inwards = (sideOf(inlet.face) == 0 ? 1 : -1) * gas.velocity[axisOf(inlet.face)];
  return gas.shape != Shape::All && inwards > std::sqrt(gamma * gas.pressure / gas.density);
}

}  // namespace

void warnOfPoorChoices(const Config& config) {
  const bool has_jet = std::ranges::any_of(config.hydro.inlets,
                                           [&](const Inlet& inlet) { return isJet(inlet, config.gamma); });
  if (has_jet && config.hydro.scheme == HydroScheme::Hybrid) {
    advise(config, "hydro.scheme",
           R"("hybrid" can take the edge of an inlet's jet for a shock, and heat it; "robust" does not)");
  }
  warnOfUnsteadyBoundaries(config);
  warnOfIdleGravityKeys(config);
}

}  // namespace brisant
