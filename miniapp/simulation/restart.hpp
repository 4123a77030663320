#pragma once

#include "io/output_folder.hpp"
#include "simulation/simulation.hpp"

namespace brisant {

/// Resumes the simulation from a snapshot, checkpoint or final state. Throws a Failure for bad input
/// if the file is damaged, or is of another mesh or physics. Collective.
void restartFrom(const std::filesystem::path& file, Simulation& simulation);

/// Resumes from the folder's valid file of highest step, and returns its path; it warns of each
/// damaged one on the way. Returns nothing if there is no file, and throws if all are damaged.
std::optional<std::filesystem::path> restartFromLatest(const OutputFolder& folder, Simulation& simulation);

/// How the mesh or physics of the folder's newest readable file differs from the input's. Not collective.
std::vector<std::string> differencesFromNewest(const OutputFolder& folder, const Config& config);

}  // namespace brisant
