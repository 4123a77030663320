#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/progress_line.hpp"
#include "cli/run_start.hpp"
#include "cli/stop_watcher.hpp"
#include "input/load.hpp"
#include "simulation/outputs.hpp"
#include "simulation/reference.hpp"
#include "support/build_info.hpp"
#include "support/console.hpp"
#include "support/together.hpp"

namespace brisant::cli {
namespace {

LoopMeter runTimeLoop(Simulation& simulation, Outputs& outputs, StopWatcher& watcher, bool shows_progress) {
  LoopMeter loop(simulation);
  ProgressLine progress(simulation, loop, shows_progress);
  Request agreed = Request::None;
  while (!simulation.finished() && agreed != Request::Stop) {
    const Request mine = watcher.wantsStop(outputs.secondsToStop()) ? Request::Stop
                         : outputs.wantsCheckpoint()                ? Request::Checkpoint
                                                                    : Request::None;
    agreed = simulation.step(mine);
    loop.afterStep();
    outputs.writeDue(agreed);
    progress.update();
  }
  loop.stop();
  return loop;
}

void announce(const Simulation& simulation, const ChosenBackend& chosen, const OutputFolder& folder) {
  const Domain& domain = simulation.domain();
  const runtime::Runner& runner = simulation.runner();
  say("brisant {}: {}, {} cells, into {}", version(), simulation.config().origins.file(),
      fmt::join(domain.mesh.cells, " x "), folder.path().string());
  say("back end {}{}", toString(chosen.backend),
      chosen.reason.empty() ? "" : " (auto: " + chosen.reason + ")");
  say("ranks {}, on {}{}", fmt::join(domain.split.ranks, " x "), runner.device().name,
      domain.onGpu() ? "" : fmt::format(", threads a rank: {}", runner.threads()));
}

/// A state that was shortened to meet an earlier end is not on the way that the digest was taken on.
ReferenceConfig referenceAfter(const Start& start, const Simulation& simulation) {
  ReferenceConfig reference = simulation.config().reference;
  const Progress& at = simulation.progress();
  const bool speaks = simulation.domain().ranks.isRoot();
  if (speaks && start.restarted_from)
    say("restarted from {} at step {}", start.restarted_from->string(), at.step);
  if (!at.shortened || simulation.finished()) return reference;
  if (speaks) {
    say("note: a step was shortened to meet an earlier time.end, so this run differs from an unbroken one{}",
        reference.digest ? ", and its digest is not checked" : "");
  }
  reference.digest.reset();
  return reference;
}

void requireReference(const RunOptions& options, const ReferenceConfig& reference) {
  if (options.require_reference && !reference.checksAnything()) {
    throw badInput("--require-reference, but {} has no [reference] left to check", options.input);
  }
}

Verdict verdictOf(const Simulation& simulation, const Judgement& judgement) {
  if (!simulation.finished()) return Verdict::Stopped;
  if (judgement.checks.empty()) return Verdict::Done;
  return std::ranges::all_of(judgement.checks, &ReferenceCheck::held) ? Verdict::Pass : Verdict::Fail;
}

void printSummary(const Json& report, const Judgement& judgement) {
  for (const ReferenceCheck& check : judgement.checks)
    say("check {} {}: {}", check.name, check.held ? "holds" : "FAILS", check.detail);
  figure("backend", report["backend"].get<std::string>());
  figure("steps", report["steps"].get<std::int64_t>());
  figure("time", report["time"].get<double>());
  figure("mass", report["totals"]["mass"].get<double>());
  figure("energy", report["totals"]["energy"].get<double>());
  figure("floored_cells", report["floored_cells"].get<std::int64_t>(), "cells");
  if (report.contains("conduction"))
    figure("conduction_iterations", report["conduction"]["iterations"].get<std::int64_t>());
  for (const auto& [name, error] : judgement.errors) figure(name, fmt::format("{:.4e}", error));
  figure("loop_seconds", fmt::format("{:.4g}", report["timers"]["loop"]["max"].get<double>()), "s");
  figure("cell_updates_per_second", fmt::format("{:.4g}", report["cell_updates_per_second"].get<double>()),
         "cells/s");
  figure("digest", report["digest"].get<std::string>());
}

Verdict conclude(Simulation& simulation, const LoopMeter& loop, const ReferenceConfig& reference,
                 const OutputFolder& folder) {
  Json report = makeReport(simulation, loop);
  const Judgement judgement =
      simulation.finished() ? judge(simulation, reference, report["digest"]) : Judgement{};
  const Verdict verdict = verdictOf(simulation, judgement);
  for (const auto& [name, error] : judgement.errors) report["errors"][name] = error;
  for (const ReferenceCheck& check : judgement.checks) report["checks"][check.name] = check.held;
  report["resolved_input"] = simulation.config().resolved;
  report["result"] = toString(verdict);
  onRoot(simulation.domain().ranks, [&] {
    writeWhole(folder.report(), toText(report));
    if (verdict == Verdict::Stopped) say("stopped with a checkpoint; go on with --restart latest");
    printSummary(report, judgement);
  });
  return verdict;
}

}  // namespace

Verdict run(const runtime::Communicator& ranks, const RunOptions& options) {
  StopWatcher watcher(parseWallTime(options.wall_time));
  const Config config = loadConfig(ranks, options.input, options.overrides);
  for (const std::string& notice : config.notices) {
    if (ranks.isRoot()) say("note: {}", notice);
  }
  requireReference(options, config.reference);
  OutputFolder folder(options.output.empty() ? "out" / std::filesystem::path(options.input).stem()
                                             : std::filesystem::path(options.output));
  protectEarlierResults(ranks, folder, options);

  const ChosenBackend chosen = chooseBackend(ranks, options.machine.backend);
  Simulation simulation(config, ranks, runnerOptions(config, ranks, chosen.backend, options.machine.threads));
  const Start started = start(simulation, folder, options);
  if (started.nothing_to_do) {
    if (ranks.isRoot()) say("the run in {} is already finished", folder.path().string());
    return Verdict::Done;
  }
  const ReferenceConfig reference = referenceAfter(started, simulation);
  requireReference(options, reference);
  takeFolder(simulation, folder, options);
  const bool chatty = ranks.isRoot() && !options.quiet;
  if (chatty) announce(simulation, chosen, folder);

  Outputs outputs(simulation, folder);
  const LoopMeter loop = runTimeLoop(simulation, outputs, watcher, chatty);
  outputs.close();
  return conclude(simulation, loop, reference, folder);
}

}  // namespace brisant::cli
