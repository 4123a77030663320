#include "problems/initial_state.hpp"

#include "io/user_arrays.hpp"
#include "problems/paint.hpp"
#include "problems/regions.hpp"
#include "problems/smooth.hpp"
#include "support/together.hpp"

namespace brisant {
namespace {

void checkProblem(const Config& config, Problem problem) {
  const bool is_wave = problem == Problem::SoundWave;
  const double amplitude = is_wave ? make<SoundWave>(config).amplitude : make<TaylorGreen>(config).amplitude;
  const double limit = is_wave ? 1 / config.gamma : std::sqrt(8 / (3 * config.gamma));
  if (std::abs(amplitude) >= limit) {
    throw config.origins.fault(
        "initial.amplitude",
        fmt::format("must be smaller than {:.4g}, or the pressure is not positive", limit));
  }
}

}  // namespace

void checkInitialState(const Config& config, const Box& box) {
  if (config.initial.problem) {
    checkProblem(config, *config.initial.problem);
  } else if (config.initial.regions.empty()) {
    const UserArrays arrays(config);
    Piece piece;
    for (const Box& part : piecesOf(box, kPieceCells)) arrays.read(part, piece);
  } else {
    regionsWithPressure(config);
    requireCovered(config, box);
  }
}

void setInitialState(const Config& config, const Domain& domain, const Field& state) {
  together(domain.ranks, [&] {
    if (config.initial.problem) {
      checkProblem(config, *config.initial.problem);
      paintProblem(config, *config.initial.problem, domain, state);
    } else if (config.initial.regions.empty()) {
      const UserArrays arrays(config);
      const StatePort port(domain, state.buffer().resource());
      Piece piece;
      for (const Box& box : port.pieces()) {
        arrays.read(box, piece);
        port.upload(piece, state);
      }
    } else {
      requireCovered(config, domain.block);
      paintRegions(regionsWithPressure(config), config.gamma, domain, state);
    }
  });
}

}  // namespace brisant
