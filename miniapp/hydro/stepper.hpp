#pragma once

#include <memory>
#include <optional>

#include "hydro/step.hpp"
#include "hydro/time_step.hpp"
#include "input/config.hpp"
#include "mesh/halo_exchange.hpp"

namespace brisant {

static_assert(kVariables <= HaloShape::kMostComponents);
constexpr HaloShape hydroHalo(Precision precision) {
  return {.components = kVariables,
          .depth = kGhostLayers,
          .edges = true,
          .vector_at = kMomentum,
          .precision = precision};
}

/// Inlets are painted over ghost cells. Without any, only messages need fill those.
inline HaloShape sweepHalo(const Mesh& mesh, Precision precision, bool has_inlets) {
  HaloShape shape = hydroHalo(precision);
  for (int axis = 0; axis < 3; ++axis) shape.follows_ends[axis] = mesh.active(axis) && !has_inlets;
  return shape;
}

struct HydroOptions {
  HydroConfig physics;
  HydroKernel kernel = HydroKernel::Tiled;  ///< Not Auto, and one that the back end can run.
  HaloOptions halo;
  bool overlap = true;
  bool keeps_mass_fluxes = false;

  SchemeChoice scheme(const SweepFrame& frame) const {
    const bool has_gravity_options =
        physics.hasGravity() && (physics.balanced || physics.work == GravityWork::Momentum);
    return {physics.scheme, physics.hasGravity(), frame.hasY(), has_gravity_options, keeps_mass_fluxes};
  }
};

struct StepTask {
  const SweepFrame& frame;
  const Gravity<double>& gravity;  ///< For a step of length 1.
  HydroScheme scheme;
  Units units;
  const Field& in;
  const Field& out;
  double time;  ///< At the step's start.
  double dt;
  /// If the next step follows from this one's CellStats alone; the same on all ranks. A stepper may then
  /// start it early: it reads `out` and writes `in`, so nothing is lost if it is never asked for.
  std::optional<TimeStepRule> next;
  const Field* mass_fluxes = nullptr;  ///< As in Step. It rules out `next`.

  /// A step of length 1 in the units, for fields of this number type.
  template <class Real>
  Step<Real> unitStep() const;

  template <class Real>
  Step<Real> step() const {
    const Step<Real> unit = unitStep<Real>();
    return unit.lasting(unit.frame.duration(dt));
  }
};

/// Computes a step on one kind of processor.
class Stepper {
 public:
  virtual ~Stepper() = default;
  /// Writes `out`, and may fill the ghost cells of `in`. Blocks; collective. Given `next`, it may
  /// return with a kernel still overwriting `in`.
  virtual CellStats run(const StepTask& task) = 0;
  /// Takes all ranks' stats of that step. Until then, the domain's queue may be held up.
  virtual void agreeOn(const CellStats& /*all_ranks*/) {}
  /// For when the next step will not start from the last one's result.
  virtual void forgetHalo() {}
  virtual void forgetEarlyStep() {}
  /// The most warps in a work group; zero if it has none.
  virtual int tileRows() const { return 0; }
  /// How many steps had already started when they were asked for.
  virtual std::int64_t earlySteps() const { return 0; }
  /// For how long a recent step computed, where the host cannot tell that from waiting for messages.
  virtual std::optional<double> deviceSeconds() const { return std::nullopt; }
};

/// The textbook's loops, on either back end.
std::unique_ptr<Stepper> makePlainStepper(const Domain& domain, const SweepFrame& frame,
                                          const HydroOptions& options, Timers& timers);
std::int64_t plainWorkBytes(const Mesh& mesh, const Int3& block, Precision precision);

/// The GPU's kernel; on a CPU queue it runs, slowly, as fibres.
std::unique_ptr<Stepper> makeTiledStepper(const Domain& domain, const SweepFrame& frame,
                                          const HydroOptions& options, Timers& timers);

/// The CPU's threaded sweep.
std::unique_ptr<Stepper> makeVectorStepper(const Domain& domain, const SweepFrame& frame,
                                           const HydroOptions& options, Timers& timers);

}  // namespace brisant
