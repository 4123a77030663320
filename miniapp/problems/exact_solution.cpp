#include "problems/exact_solution.hpp"

#include "input/schema.hpp"
#include "problems/built_in.hpp"
#include "problems/exact_riemann.hpp"
#include "problems/exact_sedov.hpp"
#include "problems/regions.hpp"
#include "support/errors.hpp"

namespace brisant {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// What an input lets the walls do to a flow that is symmetric about a centre.
struct Surroundings {
  double clearance =
      kInfinity;   ///< To the nearest wall that is no mirror; negative if the centre is outside.
  int copies = 1;  ///< Of the box, with its mirror images.
};

Surroundings surroundingsOf(const Real3& center, const Mesh& mesh) {
  Surroundings around;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2 && mesh.active(axis); ++side) {
      const double distance = side == 0 ? center[axis] - mesh.lower[axis] : mesh.upper[axis] - center[axis];
      if (distance == 0 && mesh.walls[axis][side] == Wall::Reflecting) {
        around.copies *= 2;
      } else {
        around.clearance = std::min(around.clearance, distance);
      }
    }
  }
  return around;
}

/// Reads each solution's parameters from an input, and says what is missing if it cannot.
class Matcher {
 public:
  Matcher(const Config& config, Solution solution)
      : config_(config),
        mesh_(config.mesh),
        name_(input::findKey("reference", "solution")->choices[static_cast<std::size_t>(solution)]) {}

  ExactSolution riemann() const {
    requireHydroAlone();
    requireRegionOverAll(Shape::Box, "box");
    const std::vector<Region> regions = regionsWithPressure(config_);
    const auto [axis, box_is_left] = diaphragmOf(regions[1]);
    const Region& left = regions[box_is_left ? 1 : 0];
    const Region& right = regions[box_is_left ? 0 : 1];
    for (int other = 0; other < 3; ++other) {
      const auto passesGas = [&](int side) { return mesh_.walls[other][side] != Wall::Reflecting; };
      const bool is_still = left.velocity[other] == 0 && right.velocity[other] == 0;
      require(other == axis || !mesh_.active(other) || is_still || (passesGas(0) && passesGas(1)),
              "no flow into a reflecting wall");
    }
    require(mesh_.walls[axis] == std::array{Wall::Outflow, Wall::Outflow},
            "outflow walls at both ends of the tube");

    const double diaphragm = box_is_left ? left.upper[axis] : right.lower[axis];
    const ExactRiemann tube({left.density, left.velocity[axis], left.pressure},
                            {right.density, right.velocity[axis], right.pressure}, config_.gamma);
    return {[=, along = axis](const Real3& position, double time) {
      const double offset = position[along] - diaphragm;
      const double speed = time > 0 ? offset / time : std::copysign(kInfinity, offset);
      const ExactRiemann::State state = tube.at(speed);
      Real3 velocity = (tube.isLeft(speed) ? left : right).velocity;
      velocity[along] = state.velocity;
      return Primitive<double>{{state.density, velocity[0], velocity[1], velocity[2], state.pressure}};
    }};
  }

  ExactSolution sedov() const {
    requireHydroAlone();
    requireRegionOverAll(Shape::Sphere, "sphere");
    const Region& ambient = config_.initial.regions[0];
    const Region& charge = config_.initial.regions[1];
    require(charge.energy > 0 && ambient.pressure > 0, "an energy in the sphere, and a pressure around it");
    require(charge.density == ambient.density && charge.velocity == Real3{} && ambient.velocity == Real3{},
            "gas at rest and of one density");
    require(config_.gamma >= ExactSedov::kLeastGamma && config_.gamma <= ExactSedov::kGreatestGamma,
            fmt::format("a gas.gamma from {} to {}", ExactSedov::kLeastGamma, ExactSedov::kGreatestGamma));

    const Surroundings around = requireInside(charge.center);
    double energy = charge.energy * around.copies;
    for (int axis = 0; axis < 3; ++axis) energy /= mesh_.active(axis) ? 1 : mesh_.length(axis);
    const ExactSedov blast(mesh_.dimensions(), config_.gamma, ambient.density, energy);
    require(blast.shockRadius(requireEnd()) < around.clearance, "a time.end before the shock reaches a wall");

    const auto at = [=, mesh = mesh_](const Real3& position, double time) -> Primitive<double> {
      const Real3 offset = offsetFrom(charge.center, position, mesh);
      const double radius = lengthOf(offset);
      if (radius >= blast.shockRadius(time)) return {{ambient.density, 0, 0, 0, ambient.pressure}};
      const ExactSedov::State state = blast.at(radius, time);
      const double rate = radius > 0 ? state.velocity / radius : 0;
      return {{state.density, rate * offset[0], rate * offset[1], rate * offset[2], state.pressure}};
    };
    return {at,
            ExactSolution::Blast{charge.center, [blast](double time) { return blast.shockRadius(time); }}};
  }

  /// No wall supplies the gas that should fall in from outside, so only gas that began inside counts.
  ExactSolution noh() const {
    requireHydroAlone();
    const auto flow = problem<Noh>();
    const double clearance = requireInside({0, 0, 0}).clearance;
    require(0.5 * (flow.gamma + 1) * flow.amplitude * requireEnd() < clearance,
            "a time.end before gas from the walls reaches the shock");
    return {[=](const Real3& position, double time) -> std::optional<Primitive<double>> {
      if (lengthOf(offsetFrom({0, 0, 0}, position, flow.mesh)) + flow.amplitude * time > clearance) return {};
      return flow(position, time);
    }};
  }

  template <class Flow>
  ExactSolution periodicFlow() const {
    requireHydroAlone();
    for (int axis = 0; axis < 3; ++axis)
      require(!mesh_.active(axis) || mesh_.walls[axis][0] == Wall::Periodic, "periodic walls");
    return {problem<Flow>()};
  }

  template <class Heat>
  ExactSolution diffusion() const {
    require(!config_.hydro.enabled, "hydro.enabled = false");
    return {problem<Heat>()};
  }

 private:
  void require(bool holds, std::string_view what) const {
    if (!holds)
      throw config_.origins.fault("reference.solution", fmt::format("\"{}\" needs {}", name_, what));
  }

  void requireHydroAlone() const {
    require(!config_.conduction || (config_.hydro.enabled && config_.conduction->conductivity == 0),
            "hydro without conduction");
  }

  void requireRegionOverAll(Shape shape, std::string_view name) const {
    const std::vector<Region>& regions = config_.initial.regions;
    require(regions.size() == 2 && regions[0].shape == Shape::All && regions[1].shape == shape,
            fmt::format(R"(two regions, of shape "all" and then "{}")", name));
  }

  double requireEnd() const {
    require(std::isfinite(config_.time.end) && config_.time.end > 0, "a time.end above 0");
    return config_.time.end;
  }

  Surroundings requireInside(const Real3& center) const {
    const Surroundings around = surroundingsOf(center, mesh_);
    require(around.clearance > 0, "its centre inside the box, or on reflecting walls");
    return around;
  }

  template <class Wanted>
  Wanted problem() const {
    std::optional<Wanted> found;
    if (config_.initial.problem) {
      withProblem(config_, [&]<class Given>(const Given& given) {
        if constexpr (std::is_same_v<Given, Wanted>) found = given;
      });
    }
    require(found.has_value(), fmt::format("initial.problem = \"{}\"", name_));
    checkProblem(config_);
    return *found;  // NOLINT(bugprone-unchecked-optional-access)
  }

  /// The axis of the one face of a box that cuts the mesh, and whether the box lies below that face.
  std::pair<int, bool> diaphragmOf(const Region& box) const {
    const Real3 first = mesh_.center({0, 0, 0});
    const Real3 last = mesh_.center({mesh_.cells[0] - 1, mesh_.cells[1] - 1, mesh_.cells[2] - 1});
    std::vector<std::pair<int, bool>> faces;
    bool meets_mesh = true;
    for (int axis = 0; axis < 3; ++axis) {
      meets_mesh = meets_mesh && box.lower[axis] <= last[axis] && box.upper[axis] > first[axis];
      if (box.upper[axis] <= last[axis]) faces.emplace_back(axis, true);
      if (box.lower[axis] > first[axis]) faces.emplace_back(axis, false);
    }
    require(meets_mesh && faces.size() == 1, "a box that cuts the mesh with exactly one of its faces");
    return faces.front();
  }

  const Config& config_;
  const Mesh& mesh_;
  std::string_view name_;
};

}  // namespace

ExactSolution exactSolution(const Config& config) {
  if (!config.reference.solution)
    throw config.origins.fault("reference.solution", "the input names no exact solution");
  const Matcher match(config, *config.reference.solution);
  switch (*config.reference.solution) {
    case Solution::Riemann: return match.riemann();
    case Solution::Sedov: return match.sedov();
    case Solution::Noh: return match.noh();
    case Solution::SoundWave: return match.periodicFlow<SoundWave>();
    case Solution::Vortex: return match.periodicFlow<Vortex>();
    case Solution::DecayingMode: return match.diffusion<DecayingMode>();
    case Solution::Gaussian: break;
  }
  return match.diffusion<Gaussian>();
}

}  // namespace brisant
