#include <hwy/targets.h>

#include <algorithm>
#include <brisant/launch/run_command.hpp>
#include <numeric>

#include "hydro/stepper.hpp"
#include "hydro/survey.hpp"
#include "hydro/tiling.hpp"
#include "hydro/vector_sweep.hpp"

namespace brisant {

Survey sweepPortably(const Step& step, const Box& tile, SweepScratch& scratch) {
  return sweepTile<double>(step, tile, scratch);
}

namespace {

/// Null where this build or this processor lacks the instructions.
TileSweep* sweepFor(HydroKernel instructions) {
#ifdef __x86_64__
  if (instructions == HydroKernel::Avx512 && (hwy::SupportedTargets() & HWY_AVX3) != 0)
    return sweepWithAvx512;
  if (instructions == HydroKernel::Avx2 && (hwy::SupportedTargets() & HWY_AVX2) != 0) return sweepWithAvx2;
#endif
  return instructions == HydroKernel::Portable ? sweepPortably : nullptr;
}

class VectorStepper final : public Stepper {
 public:
  VectorStepper(const Domain& domain, const SweepFrame& frame, HaloExchange& halo, TileSweep* sweep,
                Timers& timers)
      : halo_(halo),
        timers_(timers),
        sweep_(sweep),
        tiles_(tile({{}, frame.size}, kSweepWidth, kSweepHeight, domain.queue.runner().threads())),
        surveys_(tiles_.size()),
        scratch_(domain.queue, domain.queue.runner().threads()) {
    // Lanes past the end of a row compute on whatever is there. Stray subnormals would be slow.
    domain.queue.zero(scratch_.data(), scratch_.bytes());
  }

  /// MPI makes no progress while a CPU computes, so there is nothing to gain by overlapping.
  Survey run(const Step& step, const Field& state) override {
    halo_.fill(state);
    const auto timer = timers_.time(Phase::Kernel);
    runtime::RunCommand(scratch_.queue(), "hydro step")
        .runOnHost(std::ssize(tiles_), [&](std::int64_t index, int thread) {
          surveys_[index] = sweep_(step, tiles_[index], scratch_.data()[thread]);
        });
    scratch_.queue().barrier();
    return std::accumulate(surveys_.begin(), surveys_.end(), Survey{}, MergeSurveys{});
  }

 private:
  HaloExchange& halo_;
  Timers& timers_;
  TileSweep* sweep_;
  std::vector<Box> tiles_;
  std::vector<Survey> surveys_;
  runtime::Buffer<SweepScratch> scratch_;
};

}  // namespace

bool cpuSupports(HydroKernel instructions) { return sweepFor(instructions) != nullptr; }

HydroKernel widestCpuKernel() {
  constexpr std::array kWidestFirst{HydroKernel::Avx512, HydroKernel::Avx2, HydroKernel::Portable};
  return *std::ranges::find_if(kWidestFirst, cpuSupports);
}

std::unique_ptr<Stepper> makeVectorStepper(const Domain& domain, const SweepFrame& frame, HaloExchange& halo,
                                           HydroKernel instructions, Timers& timers) {
  return std::make_unique<VectorStepper>(domain, frame, halo, sweepFor(instructions), timers);
}

}  // namespace brisant
