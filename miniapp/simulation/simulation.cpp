#include "simulation/simulation.hpp"

#include <fmt/ranges.h>

#include <brisant/comm/all_reduce.hpp>
#include <cmath>

#include "problems/initial_state.hpp"
#include "simulation/clock.hpp"
#include "simulation/plan.hpp"
#include "simulation/single_precision.hpp"
#include "support/console.hpp"
#include "support/together.hpp"

namespace brisant {
namespace {

std::unique_ptr<runtime::Runner> makeRunner(const Config& config, const runtime::Communicator& ranks,
                                            const runtime::RunnerOptions& options, const Split& split) {
  const Sharers sharers{options.unified.processes_on_device, ranks.node().size()};
  std::unique_ptr<runtime::Runner> runner;
  together(ranks, [&] {
    runner = std::make_unique<runtime::Runner>(options);
    requireFit(config, split, *runner, sharers);
  });
  return runner;
}

HydroKernel chooseKernel(const Config& config, bool on_gpu) {
  const HydroKernel kernel = config.hydro.kernel;
  if (kernel == HydroKernel::Auto) return on_gpu ? HydroKernel::Tiled : widestCpuKernel();
  const bool runs_anywhere = kernel == HydroKernel::Plain || kernel == HydroKernel::Tiled;
  if (runs_anywhere || (!on_gpu && cpuSupports(kernel))) return kernel;
  throw config.origins.fault(
      "hydro.kernel", fmt::format("this {} cannot run \"{}\"", on_gpu ? "GPU" : "CPU", nameOf(kernel)));
}

HaloPath workingHaloPath(const Config& config, Domain& domain, int ranks_on_device) {
  constexpr HaloShape kFaces{.components = 2, .depth = 1, .edges = false};  // as conduction's are
  const HaloPlan plan = planHalo(domain.mesh, domain.split, domain.ranks.rank(),
                                 config.hydro.enabled ? hydroHalo(config.hydro.precision) : kFaces,
                                 config.parallel.self_messages);
  HaloPath path = chooseHaloPath(config, domain.ranks, domain.queue.runner(), plan.traffic);
  path.requireWorking();
  fitBesideTransport(config, domain, ranks_on_device, path.hasStartedNccl());
  return path;
}

HydroOptions chooseOptions(const Config& config, const Domain& domain, const HaloPath& path) {
  HydroOptions options{.physics = config.hydro,
                       .halo = {path.transport.get(), config.parallel.self_messages},
                       .overlap = config.parallel.overlap,
                       .keeps_mass_fluxes = !config.tracers.empty()};
  together(domain.ranks, [&] { options.kernel = chooseKernel(config, domain.onGpu()); });
  return options;
}

}  // namespace

Simulation::Simulation(const Config& config, const runtime::Communicator& ranks,
                       const runtime::RunnerOptions& options)
    : Simulation(config, ranks, options, chooseSplit(config, ranks)) {}

Simulation::Simulation(const Config& config, const runtime::Communicator& ranks,
                       const runtime::RunnerOptions& options, const Split& split)
    : config_(config),
      runner_(makeRunner(config, ranks, options, split)),
      domain_(config.mesh, split, ranks, *runner_, workMemory(config)),
      halo_path_(workingHaloPath(config, domain_, options.unified.processes_on_device)),
      options_(chooseOptions(config, domain_, halo_path_)),
      first_floor_(domain_),
      frame_(domain_, config.gamma, first_floor_.mark()),
      state_(makeState(domain_, config.memory.fields, config.hydro.precision)),
      diagnostics_(domain_, config.gamma, config.hydro.gravity, config.output.kinetic_energy) {
  if (config.hydro.enabled)
    hydro_ = std::make_unique<Hydro>(domain_, frame_, config.memory.fields, options_, timers_);
  if (!config.tracers.empty())
    tracers_ = std::make_unique<Tracers>(config, domain_, frame_, options_.halo, timers_);
  if (config.conduction) {
    // On a CPU, a solve's many tiled passes would take too long.
    const conduction::Execution how{options_.kernel == HydroKernel::Tiled ? HydroKernel::Auto
                                                                          : options_.kernel};
    conduction_ =
        std::make_unique<Conduction>(domain_, frame_, *config.conduction, options_.halo, timers_, how);
  }
  if (config.profiles)
    profiler_ = std::make_unique<Profiler>(config, *config.profiles, domain_,
                                           domain_.onGpu() || options_.kernel == HydroKernel::Tiled);
}

void Simulation::start() {
  requireInputFitsFloats(config_);
  setInitialState(config_, domain_, state_, tracers());
  resume({});
}

void Simulation::resume(const Progress& progress) {
  progress_ = progress;
  if (hydro_) hydro_->forgetHalo();
  forgetEarlyStep();
  state_.prefetch(runtime::MemorySide::Device);
  if (tracers_) tracers_->densities().prefetch(runtime::MemorySide::Device);
  const bool starts_in_single = state_.precision() == Precision::Single && !progress_.units;
  if (starts_in_single) {
    const StateRange range = rangeOf(domain_, state_, frame_.gas);
    progress_.units = chooseUnits(config_, range);
    if (const std::string warning = nearFloorWarning(range); !warning.empty() && domain_.ranks.isRoot())
      warn(warning);
  }
  const auto repair =
      starts_in_single && config_.hydro.isSymmetric() ? applyFloorsSymmetrically : applyFloorsToState;
  reduceOverRanks(repair(domain_, frame_, state_, units()), {});
  warnOfDrowning();
}

bool Simulation::finished() const { return isFinished(progress_, config_.time); }

Request Simulation::step(Request mine) {
  const runtime::Activity computing(runtime::Doing::Computing);
  const Stopwatch watch;
  const double start = progress_.time;
  progress_ = nextStep(progress_, config_.time, hydro_ ? hydro_->limits().limitingRate(signal_rate_) : 0);

  const double blocked = blockedSeconds();
  CellStats stats;
  if (hydro_) stats = moveGas(start, mine);
  const auto unblocked = [&] { return watch.seconds() - (blockedSeconds() - blocked); };
  const std::optional<double> on_device = hydro_ ? hydro_->deviceSeconds() : std::nullopt;
  const double correction = on_device ? *on_device - unblocked() : 0;
  if (tracers_) tracers_->advance({hydro_->previous(), state_, units(), start, progress_.dt});
  if (conduction_) {
    const CellStats conducted = conduct();
    stats = {conducted.signal_rate, stats.floored_cells + conducted.floored_cells};
  }

  const double computed = unblocked() + correction;
  const Agreement agreed = reduceOverRanks(stats, {mine, computed});
  if (domain_.ranks.size() > 1 || config_.parallel.self_messages)
    waits_.addStep(watch.seconds() + std::exchange(awaited_seconds_, 0), computed, agreed.computed_seconds);
  if (progress_.step % kStepsBetweenLooks == 0) warnOfDrowning();
  return agreed.request;
}

CellStats Simulation::moveGas(double start, Request mine) {
  // With tracers no step starts early, since it would overwrite the old state and the fluxes.
  if (tracers_) return hydro_->advance(state_, units(), start, progress_.dt, tracers_->massFluxes());
  return hydro_->advance(state_, units(), start, progress_.dt, nextStepRule(mine));
}

Totals Simulation::totals() {
  Totals totals = diagnostics_.totals(state_);
  for (int tracer = 0; tracer < std::ssize(config_.tracers); ++tracer)
    totals.tracers.emplace_back(config_.tracers[tracer],
                                diagnostics_.tracerMass(tracers_->densities(), tracer));
  return totals;
}

std::optional<TimeStepRule> Simulation::nextStepRule(Request mine) const {
  // Only a rank that is alone knows already that the run will stop.
  if (conduction_ || finished() || (mine == Request::Stop && domain_.ranks.size() == 1)) return std::nullopt;
  return TimeStepRule{hydro_->limits(), config_.time.cfl, config_.time.max_dt,
                      config_.time.end - progress_.time, progress_.floored_cells > 0};
}

double Simulation::blockedSeconds() const {
  return timers_.seconds(Phase::AllReduce) +
         (halo_path_.transport ? halo_path_.transport->waitedSeconds() : 0);
}

void Simulation::awaitEarlyStep() {
  const auto timer = timers_.time(Phase::Kernel);
  const Stopwatch watch;
  domain_.queue.barrier();
  awaited_seconds_ += watch.seconds();
}

void Simulation::forgetEarlyStep() const {
  if (hydro_) hydro_->forgetEarlyStep();
  first_floor_.clear();  // which that step may have marked
}

CellStats Simulation::conduct() {
  const std::int64_t earlier = conduction_->stats().iterations;
  const Conduction::Outcome outcome = conduction_->advance(state_, progress_.dt, units());
  const std::int64_t iterations = conduction_->stats().iterations - earlier;
  progress_.conduction_iterations += iterations;
  if (outcome.failure.empty()) return outcome.cell_stats;
  requirePhysical();
  throw runFailure("at step {}, {}", progress_.step, outcome.failure);
}

void Simulation::warnOfDrowning() {
  if (state_.precision() == Precision::Double || has_warned_of_drowning_) return;
  const auto timer = timers_.time(Phase::Kernel);
  const std::string warning = drowningWarning(rangeOf(domain_, state_, frame_.gas), progress_.step);
  has_warned_of_drowning_ = !warning.empty();
  if (has_warned_of_drowning_ && domain_.ranks.isRoot()) warn(warning);
}

void Simulation::requirePhysical() {
  const std::optional<Int3> cell = firstUnphysicalCell(domain_, frame_, state_, units());
  if (!cell) return;
  throw runFailure("at step {}, cell ({}) at position ({:g}) is non-finite, or beyond {}", progress_.step,
                   fmt::join(*cell, ", "), fmt::join(config_.mesh.center(*cell), ", "),
                   progress_.units ? describeCeilings(units()) : "the limit of 1e75");
}

Simulation::Agreement Simulation::reduceOverRanks(const CellStats& mine, Agreement offer) {
  const auto timer = timers_.time(Phase::AllReduce);
  const auto [stats, strongest, longest] =
      runtime::allReduce<MergeCellStats, runtime::ReduceFunctorMax<int>, runtime::ReduceFunctorMax<double>>(
          domain_.ranks, runtime::Tuple(mine, static_cast<int>(offer.request), offer.computed_seconds));
  if (hydro_) hydro_->agreeOn(stats);
  if (std::isinf(stats.signal_rate)) requirePhysical();
  signal_rate_ = stats.signal_rate;
  if (progress_.floored_cells == 0 && stats.floored_cells > 0) first_floor_.announce(progress_.step);
  progress_.floored_cells += stats.floored_cells;
  return {static_cast<Request>(strongest), longest};
}

}  // namespace brisant
