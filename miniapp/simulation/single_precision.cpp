#include "simulation/single_precision.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace brisant {
namespace {

using SingleLimits = Limits<float>;
using Float = std::numeric_limits<float>;

constexpr const char* kUseDouble = "set hydro.precision = \"double\"";

/// A quantity's values at the start, and the exponents that it must stay between in the step's units.
struct Extent {
  std::string name;
  double least, greatest;
  int floor, ceiling;
};

/// The exponent of a unit that gives `share_above` of the spare room to the ceiling, and the rest to the
/// floor. Both are normal floats in the user's units too, even if the caller takes one from the result.
int unitFor(const Config& config, const Extent& extent, double share_above) {
  constexpr int kLeastRoom = 4;
  const auto refusal = [&](const std::string& why) {
    return config.origins.fault(
        "hydro.precision", fmt::format("the {} runs from {:.3g} to {:.3g}, and {}", extent.name, extent.least,
                                       extent.greatest, why));
  };
  const int lowest = Float::min_exponent - extent.floor;
  const int highest = Float::max_exponent - 2 - extent.ceiling;
  const double least_held = std::ldexp(1.0, lowest + extent.floor + kLeastRoom / 2);
  const double most_held = std::ldexp(1.0, highest + extent.ceiling - kLeastRoom / 2);
  const bool is_held = extent.least >= least_held && extent.greatest < most_held;
  if (!is_held)
    throw refusal(fmt::format("single precision holds {:.0e} to {:.0e}; use other units, or {}", least_held,
                              most_held, kUseDouble));

  const int top = std::ilogb(extent.greatest) + 1;
  const int spare = extent.ceiling - extent.floor - kLeastRoom - (top - std::ilogb(extent.least));
  if (spare < -1) {  // the least value can do with half its room
    throw refusal(fmt::format("single precision allows a ratio of about {:.0e}; {}",
                              std::ldexp(1.0, extent.ceiling - extent.floor - kLeastRoom), kUseDouble));
  }
  return std::clamp(top + kLeastRoom / 2 + static_cast<int>(share_above * spare) - extent.ceiling, lowest,
                    highest);
}

void include(const Conserved<double>& u, StateRange& range) {
  range.min_density = std::min(range.min_density, u[kDensity]);
  range.max_density = std::max(range.max_density, u[kDensity]);
  range.min_energy = std::min(range.min_energy, u[kEnergy]);
  range.max_energy = std::max(range.max_energy, u[kEnergy]);
}

StateRange withInlets(const Config& config, StateRange range) {
  const IdealGas gas(config.gamma);
  for (const Inlet& inlet : config.hydro.inlets) {
    const Conserved<double> u = toConserved(inlet.region.gas(), gas);
    const double share = inlet.region.pressure * gas.heat_capacity / u[kEnergy];
    if (share < twoTo<double>(SingleLimits::kRepaired)) {  // no step repairs a ghost cell
      throw config.origins.fault(inlet.key + ".pressure",
                                 fmt::format("is lost in the round-off of the kinetic energy; in single "
                                             "precision the limit is about Mach 1000; {}",
                                             kUseDouble));
    }
    include(u, range);
  }
  return range;
}

}  // namespace

Units chooseUnits(const Config& config, StateRange range) {
  const StateRange initial = range;
  range = withInlets(config, range);
  const auto nameOf = [](const char* quantity, bool inlets_widen) {
    return fmt::format("initial {}{}", quantity, inlets_widen ? ", with that of the inflowing gas," : "");
  };
  const std::string density_name =
      nameOf("density", range.min_density < initial.min_density || range.max_density > initial.max_density);
  std::string energy_name =
      nameOf("energy", range.min_energy < initial.min_energy || range.max_energy > initial.max_energy);
  const Mesh& mesh = config.mesh;
  double finest = std::numeric_limits<double>::max();
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.active(axis)) finest = std::min(finest, mesh.spacing(axis));
    // Cold gas that falls gains far more energy than it starts with.
    const double gain = range.max_density * std::abs(config.hydro.gravity[axis]) * mesh.length(axis);
    if (gain <= range.max_energy) continue;
    range.max_energy = gain;
    energy_name = "energy, with what gravity.acceleration adds to gas that falls through the mesh,";
  }
  // Gas thins out further than it is compressed.
  const int density = unitFor(config,
                              {density_name, range.min_density, range.max_density,
                               SingleLimits::kLeastDensity, SingleLimits::kGreatestDensity},
                              0.375);
  const int energy = unitFor(config,
                             {energy_name, range.min_energy, range.max_energy, SingleLimits::kLeastEnergy,
                              SingleLimits::kGreatestEnergy},
                             0.5);
  return {.density = density,
          .velocity = (energy - density) >> 1,
          .length = mesh.dimensions() == 0 ? 0 : std::ilogb(finest)};
}

std::string nearFloorWarning(const StateRange& range) {
  constexpr double kFloor = 2.0 * Float::min();
  constexpr double kLeastFall = 1e6;
  const bool is_density = range.min_density <= range.min_energy;
  const double least = is_density ? range.min_density : range.min_energy;
  if (least >= kLeastFall * kFloor) return "";
  return fmt::format(
      "the least initial {} is {:.3g}, and single precision floors it at about {:.0e}; if the gas may thin "
      "out that far, use other units, or {}",
      is_density ? "density" : "energy", least, kFloor, kUseDouble);
}

void requireInputFitsFloats(const Config& config) {
  if (config.hydro.precision != Precision::Single) return;
  StateRange range{std::numeric_limits<double>::infinity(), 0, std::numeric_limits<double>::infinity(), 0, 1};
  for (const Region& region : config.initial.regions) {
    if (region.pressure > 0) include(toConserved(region.gas(), IdealGas(config.gamma)), range);
  }
  if (range.max_density > 0 || !config.hydro.inlets.empty()) chooseUnits(config, range);
}

std::string describeCeilings(const Units& units) {
  return fmt::format(
      "what single precision can hold in this run, a density of {:.3g} or an energy of {:.3g}; {}",
      std::ldexp(1.0, units.of(kDensity) + SingleLimits::kGreatestDensity),
      std::ldexp(1.0, units.of(kEnergy) + SingleLimits::kGreatestEnergy), kUseDouble);
}

std::string drowningWarning(const StateRange& range, std::int64_t step) {
  constexpr double kLeastShare = 0x1p-11;  // Mach 85 with a gamma of 1.4, where 13 bits are left
  if (!(range.min_internal_share < kLeastShare)) return "";
  return fmt::format(
      "at step {}, a cell's internal energy is under 1/{:g} of its total, as from about Mach 100; in single "
      "precision "
      "the round-off of the kinetic energy then spoils its pressure and temperature; if those matter, {}",
      step, 1 / kLeastShare, kUseDouble);
}

}  // namespace brisant
