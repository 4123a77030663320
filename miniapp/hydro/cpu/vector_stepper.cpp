#include <brisant/launch/run_command.hpp>
#include <numeric>

#include "hydro/cpu/dispatch.hpp"
#include "hydro/cpu/tiling.hpp"
#include "hydro/cpu/vector_sweep.hpp"
#include "hydro/inlets.hpp"
#include "hydro/stepper.hpp"
#include "state/survey.hpp"

namespace brisant {

namespace {

class VectorStepper final : public Stepper {
 public:
  VectorStepper(const Domain& domain, const SweepFrame& frame, const HydroOptions& options, Timers& timers)
      : inlets_(domain, options.physics, frame.gas),
        shape_(sweepHalo(domain.mesh, !inlets_.empty())),
        halo_(domain, shape_, options.halo, timers),
        ends_(endsOf(frame, shape_, halo_.plan())),
        timers_(timers),
        sweep_(sweepFor(options.kernel, options.scheme(frame))),
        tiles_(tile({{}, frame.size}, kSweepWidth, kSweepHeight, domain.queue.runner().threads())),
        surveys_(tiles_.size()),
        scratch_(domain.queue, domain.queue.runner().threads()) {
    // Lanes past the end of a row compute on whatever is there. Stray subnormals would be slow.
    domain.queue.zero(scratch_.data(), scratch_.bytes());
  }

  /// MPI makes no progress while a CPU computes, so there is nothing to gain by overlapping.
  Survey run(const StepOrder& order) override {
    halo_.fill(order.in);
    inlets_.paint(order.in, order.time);
    const Step step = order.unit_step.lasting(order.dt);
    const auto timer = timers_.time(Phase::Kernel);
    runtime::RunCommand(scratch_.queue(), "hydro step")
        .runOnHost(std::ssize(tiles_), [&](std::int64_t index, int thread) {
          surveys_[index] = sweep_(step, ends_, tiles_[index], scratch_.data()[thread]);
        });
    scratch_.queue().barrier();
    return std::accumulate(surveys_.begin(), surveys_.end(), Survey{}, MergeSurveys{});
  }

 private:
  Inlets inlets_;
  HaloShape shape_;
  HaloExchange halo_;
  BlockEnds ends_;
  Timers& timers_;
  TileSweep* sweep_;
  std::vector<Box> tiles_;
  std::vector<Survey> surveys_;
  runtime::Buffer<SweepScratch> scratch_;
};

}  // namespace

std::unique_ptr<Stepper> makeVectorStepper(const Domain& domain, const SweepFrame& frame,
                                           const HydroOptions& options, Timers& timers) {
  return std::make_unique<VectorStepper>(domain, frame, options, timers);
}

}  // namespace brisant
