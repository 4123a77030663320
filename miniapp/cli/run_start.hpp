// How `run` begins: afresh, from a file, or not at all.
#pragma once

#include "cli/commands.hpp"
#include "io/output_folder.hpp"
#include "simulation/simulation.hpp"

namespace brisant::cli {

/// Throws a Failure if the run would overwrite earlier results without being told to. Collective.
void protectEarlierResults(const runtime::Communicator& ranks, const OutputFolder& folder,
                           const RunOptions& options);

struct Start {
  std::optional<std::filesystem::path> restarted_from;
  bool nothing_to_do = false;  ///< `--restart latest` found the run finished.
};

/// Gives the simulation its first state. No result is written or removed. Collective.
Start start(Simulation& simulation, OutputFolder& folder, const RunOptions& options);

/// Claims the folder and removes what this run replaces. It is the last call that may refuse the
/// input. Collective.
void takeFolder(const Simulation& simulation, OutputFolder& folder, const RunOptions& options);

}  // namespace brisant::cli
