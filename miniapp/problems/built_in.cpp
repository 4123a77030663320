#include "problems/built_in.hpp"

#include "support/errors.hpp"

namespace brisant {
namespace {

class ProblemCheck {
 public:
  explicit ProblemCheck(const Config& config) : config_(config) {}

  void operator()(const SoundWave& wave) const { requireWeaker(wave.amplitude, 1 / wave.gamma); }
  void operator()(const TaylorGreen& flow) const {
    requireWeaker(flow.amplitude, std::sqrt(8 / (3 * flow.gamma)));
  }
  void operator()(const DecayingMode& mode) const { requireWeaker(mode.amplitude, 1); }
  void operator()(const KelvinHelmholtz& /*flow*/) const { requirePlane(); }

  void operator()(const Vortex& vortex) const {
    requirePlane();
    const double gamma = vortex.gamma;
    // The core's pressure is its temperature to the power gamma / (gamma - 1), and must stay over 1e-40.
    const double cooling = 1 - std::pow(1e-40, (gamma - 1) / gamma);
    requireWeaker(vortex.amplitude, 2 * kPi * std::sqrt(cooling * 2 * gamma / (gamma - 1) / std::exp(1)));
  }

  void operator()(const Noh& noh) const {
    if (noh.amplitude < 1e-20)
      throw fault("amplitude", "is the speed of the fall, and must be at least 1e-20");
  }

  void operator()(const Gaussian& gaussian) const {
    if (gaussian.amplitude < 0)
      throw fault("amplitude", "is the height of the Gaussian, and cannot be negative");
    if (gaussian.width > shortestSide(gaussian.mesh))
      throw fault("width", "cannot be more than the box's shortest side");
  }

 private:
  Failure fault(const std::string& key, const std::string& problem) const {
    return config_.origins.fault("initial." + key, problem);
  }

  void requireWeaker(double amplitude, double limit) const {
    if (std::abs(amplitude) < limit) return;
    throw fault("amplitude",
                fmt::format("must be smaller than {:.4g}, or the pressure is not positive", limit));
  }

  void requirePlane() const {
    if (!config_.mesh.active(0) || !config_.mesh.active(1))
      throw fault("problem", "lies in the x-y plane, and needs more than one cell along both");
  }

  const Config& config_;
};

}  // namespace

void checkProblem(const Config& config) { withProblem(config, ProblemCheck(config)); }

}  // namespace brisant
