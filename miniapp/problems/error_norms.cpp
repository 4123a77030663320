#include "problems/error_norms.hpp"

#include <algorithm>
#include <brisant/comm/all_reduce.hpp>

#include "mesh/state_port.hpp"
#include "problems/geometry.hpp"

namespace brisant {
namespace {

/// The mean of values that are spread over the ranks; NaN if there are none.
class Mean {
 public:
  void add(double value) {
    runtime::ExactSum::deposit(sum_.words, value);
    if (++count_ % (1 << 30) == 0) sum_.carry();
  }

  /// Collective.
  double over(const runtime::Communicator& ranks) const {
    using namespace runtime;
    const auto [sum, count] = allReduce<ExactSum, ReduceFunctorSum<std::int64_t>>(
        ranks, Tuple<ExactSum, std::int64_t>(sum_, count_));
    return sum.rounded() / static_cast<double>(count);
  }

 private:
  runtime::ExactSum sum_;
  std::int64_t count_ = 0;
};

/// Finds a blast's shock in the density averaged over shells one cell thick: it is where, outside the
/// peak, that density has fallen half way to the outermost shell's.
class ShockFinder {
 public:
  ShockFinder(const Mesh& mesh, const Real3& center) : mesh_(mesh), center_(center) {
    Real3 reach{};
    for (int axis = 0; axis < 3; ++axis) {
      if (!mesh.active(axis)) continue;
      reach[axis] = std::max(center[axis] - mesh.lower[axis], mesh.upper[axis] - center[axis]);
      thickness_ = std::max(thickness_, mesh.spacing(axis));
    }
    thickness_ = std::max(thickness_, lengthOf(reach) / kMostShells);
    shells_.resize(static_cast<std::size_t>(lengthOf(reach) / thickness_) + 1);
  }

  void add(const Real3& position, double density) {
    const double radius = lengthOf(offsetFrom(center_, position, mesh_));
    Shell<Mean>& shell = shells_[static_cast<std::size_t>(radius / thickness_)];
    shell.radius.add(radius);
    shell.density.add(density);
  }

  /// Collective. Zero if the density has no peak.
  double radius(const runtime::Communicator& ranks) const {
    std::vector<Shell<double>> profile;
    for (const Shell<Mean>& shell : shells_) {
      const Shell<double> means{shell.radius.over(ranks), shell.density.over(ranks)};
      if (!std::isnan(means.radius)) profile.push_back(means);
    }
    auto inner = std::ranges::max_element(profile, {}, &Shell<double>::density);
    const double half = 0.5 * (inner->density + profile.back().density);
    for (auto outer = inner + 1; outer != profile.end(); inner = outer++) {
      if (outer->density >= half) continue;
      return inner->radius +
             (outer->radius - inner->radius) * (inner->density - half) / (inner->density - outer->density);
    }
    return 0;
  }

 private:
  static constexpr int kMostShells = 4096;

  template <class Value>
  struct Shell {
    Value radius;
    Value density;
  };

  Mesh mesh_;
  Real3 center_;
  double thickness_ = 0;
  std::vector<Shell<Mean>> shells_;
};

template <class Visit>
void forEachCell(const Domain& domain, const Field& state, const Visit& visit) {
  const StatePort port(domain, state.buffer().resource());
  Piece piece;
  for (const Box& box : port.pieces()) {
    port.download(state, box, piece);
    for (std::int64_t place = 0; place < box.cells(); ++place) {
      Conserved<double> u{};
      for (int v = 0; v < kVariables; ++v) u[v] = piece.variable(v)[place];
      visit(domain.mesh.center(box.cellAt(place)), u);
    }
  }
}

}  // namespace

std::vector<std::pair<std::string, double>> errorNorms(const ExactSolution& solution, double time,
                                                       double gamma, const Domain& domain,
                                                       const Field& state) {
  const IdealGas gas(gamma);
  std::array<Mean, kVariables> conserved;
  Mean velocity;
  Mean pressure;
  std::optional<ShockFinder> shock;
  if (solution.blast) shock.emplace(domain.mesh, solution.blast->center);

  forEachCell(domain, state, [&](const Real3& position, const Conserved<double>& u) {
    if (shock) shock->add(position, u[kDensity]);
    const std::optional<Primitive<double>> exact = solution.at(position, time);
    if (!exact) return;
    const Conserved<double> conserved_error = u - toConserved(*exact, gas);
    const Primitive<double> error = toPrimitive(u, gas).q - *exact;
    for (int v = 0; v < kVariables; ++v) conserved[v].add(magnitude(conserved_error[v]));
    velocity.add(squareRoot(speedSquared(error)));
    pressure.add(magnitude(error[kPressure]));
  });

  const runtime::Communicator& ranks = domain.ranks;
  double squares = 0;
  for (const Mean& variable : conserved) {
    const double mean = variable.over(ranks);
    squares += mean * mean;
  }
  std::vector<std::pair<std::string, double>> norms{{"density_error", conserved[kDensity].over(ranks)},
                                                    {"velocity_error", velocity.over(ranks)},
                                                    {"pressure_error", pressure.over(ranks)},
                                                    {"conserved_error", squareRoot(squares)}};
  if (shock && solution.blast)
    norms.emplace_back("shock_radius_error",
                       magnitude(shock->radius(ranks) / solution.blast->radius(time) - 1));
  return norms;
}

}  // namespace brisant
