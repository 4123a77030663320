#include "cli/run_start.hpp"

#include <fstream>

#include "simulation/clock.hpp"
#include "simulation/restart.hpp"
#include "support/json.hpp"
#include "support/together.hpp"

namespace brisant::cli {
namespace {

namespace fs = std::filesystem;

bool isPastTheEnd(const Progress& progress, const TimeConfig& limits) {
  return progress.time > limits.end || progress.step > limits.max_steps;
}

/// The report is written last, so a run that was killed among its last files does not count.
bool wasCompleted(const OutputFolder& folder, const Simulation& simulation,
                  const std::optional<fs::path>& newest) {
  const Config& config = simulation.config();
  if (config.output.final && newest != folder.final()) return false;
  try {
    const Json report = Json::parse(std::ifstream(folder.report()));
    const Progress reached{.step = report.at("steps"), .time = report.at("time")};
    const bool ended_well =
        report.at("result") == toString(Verdict::Pass) || report.at("result") == toString(Verdict::Done);
    return newest && ended_well && isFinished(reached, config.time) &&
           (!config.output.final || simulation.finished());
  } catch (const Json::exception&) {
    return false;
  }
}

Start startFromLatest(Simulation& simulation, OutputFolder& folder) {
  const runtime::Communicator& ranks = simulation.domain().ranks;
  onRoot(ranks, [&] {
    if (fs::exists(folder.path())) folder.claim();
  });
  const std::optional<fs::path> file = restartFromLatest(folder, simulation);
  if (!file) simulation.start();
  const bool completed =
      !ranks.broadcast(ranks.isRoot() && wasCompleted(folder, simulation, file) ? "yes" : "").empty();
  return {file, completed || isPastTheEnd(simulation.progress(), simulation.config().time)};
}

}  // namespace

void protectEarlierResults(const runtime::Communicator& ranks, const OutputFolder& folder,
                           const RunOptions& options) {
  onRoot(ranks, [&] {
    if (options.overwrite || !options.restart.empty() || folder.results().empty()) return;
    throw badInput(
        "{} holds the results of another run; give --restart latest to go on with it, --overwrite to replace "
        "them, "
        "or another --output",
        folder.path().string());
  });
}

Start start(Simulation& simulation, OutputFolder& folder, const RunOptions& options) {
  const runtime::Communicator& ranks = simulation.domain().ranks;
  Start start;
  if (options.restart.empty()) {
    simulation.start();
  } else if (options.restart == "latest") {
    start = startFromLatest(simulation, folder);
    if (start.nothing_to_do) return start;
  } else {
    restartFrom(options.restart, simulation);
    const Progress& at = simulation.progress();
    if (isPastTheEnd(at, simulation.config().time)) {
      throw badInput("{} is at step {} and time {}, past time.end or time.max_steps", options.restart,
                     at.step, at.time);
    }
    start.restarted_from = options.restart;
  }

  onRoot(ranks, [&] { folder.claim(); });
  protectEarlierResults(ranks, folder, options);  // again, now that no other run can be writing
  onRoot(ranks, [&] {
    // From here on the old report would pass for this run's.
    const bool clears = options.overwrite && options.restart.empty();
    for (const fs::path& path : clears ? folder.results() : std::vector{folder.report()}) fs::remove(path);
  });
  return start;
}

}  // namespace brisant::cli
