#include "acceptance/trial.hpp"

#include <algorithm>
#include <brisant/comm/placement.hpp>
#include <thread>

#include "support/together.hpp"

namespace brisant {
namespace {

void flipOneBit(const Simulation& simulation) {
  const StatePort port(simulation.domain(), simulation.config().memory.fields);
  Piece piece;
  port.download(simulation.state(), port.pieces().front(), piece);
  double& value = piece.values[piece.values.size() / 2];
  value = bitCast<double>(bitCast<std::uint64_t>(value) ^ 1);
  port.upload(piece, simulation.state());
}

/// `pause` is the time that the drill sleeps after each step, as a multiple of the step's.
double timeRun(Simulation& simulation, double pause) {
  simulation.start();
  const Stopwatch watch;
  while (!simulation.finished()) {
    const Stopwatch step;
    simulation.step();
    if (pause > 0) std::this_thread::sleep_for(std::chrono::duration<double>(pause * step.seconds()));
  }
  const Progress& done = simulation.progress();
  const std::int64_t passes = simulation.config().hydro.enabled ? done.step : done.conduction_iterations;
  return static_cast<double>(product(simulation.config().mesh.cells) * passes) / watch.seconds();
}

WorkloadResult repeat(const Config& config, const runtime::RunnerOptions& place, double seconds,
                      Drill drill) {
  const runtime::Communicator alone = runtime::Communicator::self();
  Simulation simulation(config, alone, place);
  WorkloadResult result;
  result.reference = config.reference.digest.value_or("not recorded");
  std::vector<double> rates;
  for (const Stopwatch watch; rates.empty() || watch.seconds() < seconds;) {
    rates.push_back(timeRun(simulation, drill.slow_down ? 4 : 0));
    if (drill.flip_bit && rates.size() == 1) flipOneBit(simulation);
    const std::string digest = simulation.digest().hex();
    if (result.wrong_repeats == 0) result.digest = digest;
    if (digest != result.reference) ++result.wrong_repeats;
  }
  result.repeats = static_cast<int>(rates.size());
  result.rate = upperMedian(rates);
  return result;
}

}  // namespace

double timeRun(Simulation& simulation) { return timeRun(simulation, 0); }

RankResult runAlone(int rank, const runtime::RunnerOptions& place, CaseSize size, double seconds,
                    Drill drill) {
  RankResult result;
  result.rank = rank;
  result.host = runtime::hostName();
  result.backend = toString(place.backend);
  try {
    const runtime::DeviceInfo device = runtime::Runner(place).device();
    result.device = device.name;
    result.pci_id = device.pci_id;
    result.uuid = device.uuid;
    for (const Workload workload : kWorkloads) {
      result.of(workload) = repeat(builtInCase(workload, size), place, seconds / kWorkloads.size(), drill);
    }
  } catch (const std::exception& error) {
    result.error = error.what();
  }
  return result;
}

JointResult runTogether(const runtime::Communicator& ranks, const runtime::RunnerOptions& place,
                        CaseSize size) {
  const Config config = jointCase(ranks.size(), size);
  const auto runOn = [&](const runtime::Communicator& some) {
    Simulation simulation(config, some, place);
    const double rate = timeRun(simulation);
    return JointResult{rate, simulation.digest().hex(), {}};
  };
  JointResult result = runOn(ranks);
  onRoot(ranks, [&] { result.reference = runOn(runtime::Communicator::self()).digest; });
  result.reference = ranks.broadcast(result.reference);
  return result;
}

double upperMedian(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

}  // namespace brisant
