// The rules of `accept`, on made-up results from GPUs that a test machine does not have.
#include <gmock/gmock.h>

#include "acceptance/faults.hpp"
#include "simulation/plan.hpp"

namespace brisant {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<RankResult> healthyGpus(int count) {
  const WorkloadResult good{1e10, 5, 0, "abc", "abc"};
  std::vector<RankResult> results;
  results.reserve(count);
  for (int rank = 0; rank < count; ++rank) {
    results.push_back(
        {rank, "node", "cuda", "GPU", "0000:01:00.0", "uuid" + std::to_string(rank), "", good, good});
  }
  return results;
}

std::vector<std::string> faultsOf(const std::vector<RankResult>& results,
                                  const AcceptanceLimits& limits = {}) {
  std::vector<std::string> names;
  for (const Fault& fault : findFaults(results, limits))
    names.push_back(fault.kind + " " + std::to_string(fault.rank.value_or(-1)));
  return names;
}

TEST(Acceptance, NamesTheSlowOneEvenOfTwo) {
  std::vector<RankResult> results = healthyGpus(2);
  results[1].conduction.rate *= 0.95;
  EXPECT_THAT(faultsOf(results), IsEmpty());
  results[1].conduction.rate *= 0.9;
  EXPECT_THAT(faultsOf(results), ElementsAre("slow 1"));
}

TEST(Acceptance, FailsAMachineThatIsBrokenEvenly) {
  std::vector<RankResult> results = healthyGpus(2);
  AcceptanceLimits limits;
  limits.min_rate = 2e10;
  limits.expected_gpus = 4;
  EXPECT_THAT(faultsOf(results, limits), ElementsAre("below_min_rate 0", "below_min_rate 1", "gpu_count -1"));
  for (RankResult& result : results) result.hydro.wrong_repeats = 5;
  EXPECT_THAT(faultsOf(results), ElementsAre("wrong_bits 0", "wrong_bits 1"));
}

TEST(Acceptance, FailsSharedGpusAndMixedBackEndsUnlessAllowed) {
  std::vector<RankResult> results = healthyGpus(4);
  results[2].uuid = results[0].uuid;
  results[3].backend = "cpu";
  results[3].uuid = "";
  results[3].hydro.rate = 1e7;
  EXPECT_THAT(faultsOf(results), ElementsAre("shared_gpu 2", "mixed_backends 3"));
  AcceptanceLimits limits;
  limits.allow_mixed = limits.allow_shared = true;
  EXPECT_THAT(faultsOf(results, limits), IsEmpty());
  EXPECT_EQ(distinctGpus(results), 2);
}

TEST(Acceptance, NamesARankThatFailedAndJudgesTheRestWithoutIt) {
  std::vector<RankResult> results = healthyGpus(3);
  results[0].error = "an uncorrectable ECC error";
  results[0].hydro = results[0].conduction = {};
  EXPECT_THAT(faultsOf(results), ElementsAre("error 0"));
}

TEST(Acceptance, EveryCaseHasADigestAndTheJointOneSuitsAnyRankCount) {
  for (const CaseSize size : {CaseSize::Small, CaseSize::Large}) {
    for (const Workload workload : kWorkloads) EXPECT_TRUE(builtInCase(workload, size).reference.digest);
    for (const int ranks : {1, 7, 96, 4093, 4096})
      EXPECT_EQ(product(chooseSplit(jointCase(ranks, size), ranks).ranks), ranks);
  }
}

}  // namespace
}  // namespace brisant
