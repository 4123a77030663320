#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <brisant/comm/placement.hpp>
#include <brisant/core/error.hpp>
#include <cstdlib>
#include <fstream>

namespace brisant::runtime {
namespace {

int countSharing(const Communicator& node, const std::string& resource) {
  return static_cast<int>(std::ranges::count(node.allGather(resource), resource));
}

/// Empty for a GPU that cannot be used; the Runner reports why.
std::string gpuIdentity(int device) {
  try {
    return makeCudaDriver(device)->device().uuid;
  } catch (const DeviceError&) {
    return {};
  }
}

int usableCpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

}  // namespace

RunnerOptions placeRank(const Communicator& ranks, Backend backend) {
  const Communicator node = ranks.node();
  RunnerOptions options{.backend = backend};
  if (backend == Backend::Cuda) options.device = node.rank() % std::max(countGpus().count, 1);
  // A scheduler may show each rank another GPU as device 0, so only identities tell who shares one.
  options.unified.processes_on_device =
      countSharing(node, backend == Backend::Cuda ? gpuIdentity(options.device) : "cpu");

  const int ranks_on_cpus = countSharing(node, cpuSet());
  if (std::getenv("OMP_NUM_THREADS") == nullptr) options.threads = std::max(usableCpus() / ranks_on_cpus, 1);
  return options;
}

std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string cpuSet() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "Cpus_allowed_list:") {
  }
  status >> word;
  return word;
}

}  // namespace brisant::runtime
