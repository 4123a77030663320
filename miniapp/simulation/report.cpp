#include "simulation/report.hpp"

#include <brisant/comm/all_reduce.hpp>

#include "support/build_info.hpp"

namespace brisant {
namespace {

using runtime::MemoryResource;

/// The first step takes its scratch from empty pools; the second shows that it got it back.
constexpr std::int64_t kWarmupSteps = 2;

std::int64_t allocationsSoFar(const runtime::Runner& runner) {
  std::uint64_t count = 0;
  for (const MemoryResource resource : runtime::kMemoryResources) count += runner.stats(resource).allocations;
  return static_cast<std::int64_t>(count);
}

template <class Number>
Number mostOf(const runtime::Communicator& ranks, Number mine) {
  return runtime::allReduce<runtime::ReduceFunctorMax<Number>>(ranks, mine);
}

Json spreadOf(const runtime::Communicator& ranks, double mine) {
  using namespace runtime;
  const auto [least, sum, most] =
      allReduce<ReduceFunctorMin<double>, ReduceFunctorSum<double>, ReduceFunctorMax<double>>(
          ranks, Tuple<double, double, double>(mine, mine, mine));
  return {{"min", least}, {"mean", std::clamp(sum / ranks.size(), least, most)}, {"max", most}};
}

Json timersReport(Simulation& simulation, const LoopMeter& loop) {
  const runtime::Communicator& ranks = simulation.domain().ranks;
  Json timers{{"loop", spreadOf(ranks, loop.seconds())}};
  for (std::size_t phase = 0; phase < kPhaseNames.size(); ++phase) {
    timers[kPhaseNames[phase]] = spreadOf(ranks, simulation.timers().seconds(static_cast<Phase>(phase)));
  }
  return timers;
}

/// Each figure is the largest over the ranks.
Json resourceReport(const runtime::Communicator& ranks, runtime::Runner& runner, MemoryResource resource) {
  const runtime::AllocatorStats taken = runner.stats(resource);
  const runtime::PoolStats pool = runner.pool(resource).stats();
  const runtime::BlockAllocatorWrapper& blocks = runner.blocks(resource).wrapper();
  return {{"peak_bytes", mostOf(ranks, taken.peak_bytes)},
          {"allocations", mostOf(ranks, taken.allocations)},
          {"block_size", blocks.blockSize()},
          {"unaligned_allocations", mostOf(ranks, blocks.unalignedAllocations())},
          {"pool",
           {{"hits", mostOf(ranks, pool.hits)},
            {"misses", mostOf(ranks, pool.misses)},
            {"retries", mostOf(ranks, pool.retries)},
            {"peak_used_bytes", mostOf(ranks, pool.peak_used_bytes)},
            {"peak_held_bytes", mostOf(ranks, pool.peak_held_bytes)}}}};
}

Json memoryReport(Simulation& simulation, const LoopMeter& loop) {
  const runtime::Communicator& ranks = simulation.domain().ranks;
  const MemoryConfig& config = simulation.config().memory;
  runtime::Runner& runner = simulation.runner();
  std::uint64_t peak = runner.stats(MemoryResource::Device).peak_bytes;
  if (config.fields != MemoryResource::Device) peak += runner.stats(config.fields).peak_bytes;

  Json memory{{"fields", toString(config.fields)},
              {"pool", config.pool},
              {"peak_bytes", mostOf(ranks, peak)},
              {"bytes_per_cell", mostOf(ranks, static_cast<double>(peak) /
                                                   static_cast<double>(simulation.domain().block.cells()))},
              {"allocations_after_warmup", mostOf(ranks, loop.allocationsAfterWarmup())}};
  for (const MemoryResource resource : runtime::kMemoryResources) {
    memory["resources"][toString(resource)] = resourceReport(ranks, runner, resource);
  }
  return memory;
}

Json conductionReport(const Simulation& simulation, const ConductionStats& stats) {
  const runtime::Communicator& ranks = simulation.domain().ranks;
  const double seconds = mostOf(ranks, stats.seconds);
  return {{"iterations", simulation.progress().conduction_iterations},
          {"timed_iterations", stats.iterations},
          {"seconds", seconds},
          {"allreduce_seconds", mostOf(ranks, stats.allreduce_seconds)},
          {"seconds_per_iteration",
           stats.iterations > 0 ? seconds / static_cast<double>(stats.iterations) : 0.0}};
}

}  // namespace

LoopMeter::LoopMeter(Simulation& simulation)
    : simulation_(simulation), earlier_io_(simulation.timers().seconds(Phase::Io)) {
  simulation.domain().queue.barrier();
  simulation.domain().ranks.barrier();
  watch_ = {};
}

void LoopMeter::afterStep() {
  if (++steps_ == kWarmupSteps) warm_allocations_ = allocationsSoFar(simulation_.runner());
}

void LoopMeter::stop() {
  total_seconds_ = seconds();
  if (steps_ > kWarmupSteps) late_allocations_ = allocationsSoFar(simulation_.runner()) - warm_allocations_;
}

double LoopMeter::seconds() const {
  if (total_seconds_ >= 0) return total_seconds_;
  return watch_.seconds() - (simulation_.timers().seconds(Phase::Io) - earlier_io_);
}

double LoopMeter::cellUpdatesPerSecond() const {
  return steps_ == 0 ? 0
                     : static_cast<double>(product(simulation_.config().mesh.cells)) *
                           static_cast<double>(steps_) / seconds();
}

Json makeReport(Simulation& simulation, const LoopMeter& loop) {
  const Domain& domain = simulation.domain();
  const Progress& progress = simulation.progress();
  const Totals totals = simulation.totals();
  const auto& [mass, momentum_x, momentum_y, momentum_z, energy] = totals.conserved;
  Json report{{"input", simulation.config().origins.file()},
              {"cells", domain.mesh.cells},
              {"steps", progress.step},
              {"timed_steps", loop.steps()},
              {"time", progress.time},
              {"digest", simulation.digest().hex()},
              {"ranks", domain.ranks.size()},
              {"split", domain.split.ranks},
              {"threads", simulation.runner().threads()},
              {"backend", toString(simulation.runner().backend())},
              {"device", simulation.runner().device().name},
              {"kernel", kHydroKernelNames[static_cast<std::size_t>(simulation.options().kernel)]},
              {"halo", simulation.options().halo.path == HaloPath::Direct ? "direct" : "staged"},
              {"cell_updates_per_second", runtime::allReduce<runtime::ReduceFunctorMin<double>>(
                                              domain.ranks, loop.cellUpdatesPerSecond())},
              {"totals",
               {{"mass", mass},
                {"momentum_x", momentum_x},
                {"momentum_y", momentum_y},
                {"momentum_z", momentum_z},
                {"energy", energy}}},
              {"extrema",
               {{"min_density", totals.min_density},
                {"max_density", totals.max_density},
                {"min_pressure", totals.min_pressure},
                {"max_pressure", totals.max_pressure}}},
              {"floored_cells", progress.floored_cells},
              {"timers", timersReport(simulation, loop)},
              {"memory", memoryReport(simulation, loop)}};
  if (const ConductionStats* stats = simulation.conductionStats())
    report["conduction"] = conductionReport(simulation, *stats);
  report["build"] = Json::parse(buildInfoAsJson());
  return report;
}

}  // namespace brisant
