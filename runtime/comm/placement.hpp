#pragma once

#include <brisant/comm/communicator.hpp>
#include <brisant/launch/runner.hpp>
#include <string>

namespace brisant::runtime {

/// Runner options that fit this rank's place on its node. Collective.
///
/// Ranks take the visible GPUs in turn by node-local rank, and share them if there are too few.
/// Host threads are OMP_NUM_THREADS if that is set, or else this rank's CPUs divided among the ranks
/// that may run on them. A rank that sees no GPU still returns; making its Runner throws.
RunnerOptions placeRank(const Communicator& ranks, Backend backend);

std::string hostName();
/// The CPUs that this process may run on, such as "0-3,8".
std::string cpuSet();

}  // namespace brisant::runtime
