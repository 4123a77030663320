// Judging a finished run by its [reference].
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "simulation/copy_check.hpp"
#include "simulation/verdict.hpp"

namespace brisant {

struct ReferenceCheck {
  std::string name;
  bool held;
  std::string detail;  ///< What was found, and what was wanted.
};

/// Of a finished run.
inline Verdict verdictOf(const std::vector<ReferenceCheck>& checks) {
  if (checks.empty()) return Verdict::Done;
  return std::ranges::all_of(checks, &ReferenceCheck::held) ? Verdict::Pass : Verdict::Fail;
}

struct Judgement {
  std::vector<std::pair<std::string, double>> errors;  ///< Against an exact solution, by name.
  std::vector<ReferenceCheck> checks;
  std::optional<CopyCheck> copies;  ///< Of a repeated mesh.
};

/// Collective.
Judgement judge(Simulation& simulation, const ReferenceConfig& reference, const std::string& digest);

}  // namespace brisant
