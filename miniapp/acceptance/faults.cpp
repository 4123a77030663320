#include "acceptance/faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace brisant {
namespace {

Fault blame(const RankResult& result, const std::string& kind, const std::string& what) {
  const std::string gpu = result.pci_id.empty() ? "" : ", GPU " + result.pci_id;
  return {kind, result.rank, fmt::format("rank {} ({}{}) {}", result.rank, result.host, gpu, what)};
}

void judgeWorkload(const std::vector<RankResult>& results, Workload workload, const AcceptanceLimits& limits,
                   std::vector<Fault>& faults) {
  const std::map<std::string, double> medians{{"cuda", medianRate(results, "cuda", workload)},
                                              {"cpu", medianRate(results, "cpu", workload)}};
  for (const RankResult& result : results) {
    if (!result.error.empty()) continue;
    const WorkloadResult& found = result.of(workload);
    if (found.wrong_repeats > 0) {
      faults.push_back(
          blame(result, "wrong_bits",
                fmt::format("computed wrong bits in {} of {} {} runs: digest {}, not {}", found.wrong_repeats,
                            found.repeats, toString(workload), found.digest, found.reference)));
    }
    const double median = medians.at(result.backend);
    const double margin = limits.margin.value_or(result.backend == "cuda" ? AcceptanceLimits::kGpuMargin
                                                                          : AcceptanceLimits::kCpuMargin);
    if (found.rate < (1 - margin) * median) {
      faults.push_back(blame(result, "slow",
                             fmt::format("is slow in {}: {:.3g}, more than {:g}% under the median of {:.3g}",
                                         toString(workload), found.rate, 100 * margin, median)));
    }
    if (workload == Workload::Hydro && found.rate < limits.min_rate) {
      faults.push_back(
          blame(result, "below_min_rate",
                fmt::format("is under --min-rate: {:.3g}, not {:.3g}", found.rate, limits.min_rate)));
    }
  }
}

/// These catch a machine that is broken evenly, where no rank stands out.
void judgePlacement(const std::vector<RankResult>& results, const AcceptanceLimits& limits,
                    std::vector<Fault>& faults) {
  const bool any_gpu = std::ranges::count(results, "cuda", &RankResult::backend) > 0;
  std::map<std::string, int> first_user;
  for (const RankResult& result : results) {
    if (any_gpu && result.backend != "cuda" && !limits.allow_mixed) {
      faults.push_back(
          blame(result, "mixed_backends", "has no GPU, while other ranks do (--allow-mixed permits it)"));
    }
    if (result.uuid.empty()) continue;
    const int first = first_user.emplace(result.uuid, result.rank).first->second;
    if (first != result.rank && !limits.allow_shared) {
      faults.push_back(blame(result, "shared_gpu",
                             fmt::format("shares its GPU with rank {} (--allow-shared permits it)", first)));
    }
  }
  const int gpus = distinctGpus(results);
  if (limits.expected_gpus && gpus < *limits.expected_gpus) {
    faults.push_back(
        {"gpu_count", std::nullopt,
         fmt::format("the ranks use {} GPUs, and --expect-gpus is {}", gpus, *limits.expected_gpus)});
  }
}

}  // namespace

double medianRate(const std::vector<RankResult>& results, const std::string& backend, Workload workload) {
  std::vector<double> rates;
  for (const RankResult& result : results) {
    if (result.backend == backend && result.error.empty()) rates.push_back(result.of(workload).rate);
  }
  return upperMedian(rates);
}

int distinctGpus(const std::vector<RankResult>& results) {
  std::set<std::string> uuids;
  for (const RankResult& result : results) uuids.insert(result.uuid);
  return static_cast<int>(uuids.size() - uuids.count(""));
}

std::vector<Fault> findFaults(const std::vector<RankResult>& results, const AcceptanceLimits& limits) {
  std::vector<Fault> faults;
  for (const RankResult& result : results) {
    if (!result.error.empty()) faults.push_back(blame(result, "error", "failed: " + result.error));
  }
  for (const Workload workload : kWorkloads) judgeWorkload(results, workload, limits, faults);
  judgePlacement(results, limits, faults);
  return faults;
}

}  // namespace brisant
