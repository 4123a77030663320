#pragma once

#include "acceptance/limits.hpp"
#include "acceptance/trial.hpp"

namespace brisant {

struct Fault {
  std::string
      kind;  ///< error, wrong_bits, slow, below_min_rate, shared_gpu, mixed_backends, gpu_count or joint.
  std::optional<int> rank;
  std::string text;
};

/// The median rate of the ranks that finished on one back end.
double medianRate(const std::vector<RankResult>& results, const std::string& backend, Workload workload);
int distinctGpus(const std::vector<RankResult>& results);

std::vector<Fault> findFaults(const std::vector<RankResult>& results, const AcceptanceLimits& limits);

}  // namespace brisant
