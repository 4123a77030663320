// Running the acceptance cases.
#pragma once

#include "acceptance/cases.hpp"
#include "simulation/simulation.hpp"
#include "support/json.hpp"

namespace brisant {

/// Starts the simulation afresh, runs it to its end and returns its rate: cell updates a second with
/// hydro, or else cells times iterations a second. Collective.
double timeRun(Simulation& simulation);

/// Faults made on purpose, to show that the checks catch them.
struct Drill {
  bool flip_bit = false;
  bool slow_down = false;
};

struct WorkloadResult {
  double rate = 0;  ///< The median over the repeats.
  int repeats = 0;
  int wrong_repeats = 0;
  std::string digest;  ///< A wrong one, if there was any.
  std::string reference;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkloadResult, rate, repeats, wrong_repeats, digest, reference)

/// What one rank found on its own.
struct RankResult {
  int rank = 0;
  std::string host;
  std::string backend;
  std::string device;
  std::string pci_id;
  std::string uuid;
  std::string error;  ///< If the cases could not be run to their end.
  WorkloadResult hydro;
  WorkloadResult conduction;

  WorkloadResult& of(Workload workload) { return workload == Workload::Hydro ? hydro : conduction; }
  const WorkloadResult& of(Workload workload) const {
    return workload == Workload::Hydro ? hydro : conduction;
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankResult, rank, host, backend, device, pci_id, uuid, error, hydro,
                                   conduction)

/// Repeats each workload on this rank alone, for about `seconds` in all and at least once. It makes no
/// call that another rank must match, and a failure goes into the result.
RankResult runAlone(int rank, const runtime::RunnerOptions& place, CaseSize size, double seconds,
                    Drill drill);

struct JointResult {
  double rate = 0;
  std::string digest;
  std::string reference;  ///< What rank 0 gets alone.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JointResult, rate, digest, reference)

/// Runs one case on all ranks, which tries the links between them. Collective.
JointResult runTogether(const runtime::Communicator& ranks, const runtime::RunnerOptions& place,
                        CaseSize size);

double upperMedian(std::vector<double> values);

}  // namespace brisant
