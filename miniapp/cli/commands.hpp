// The commands. Each is collective, prints on rank 0 alone, and throws a Failure for an error.
#pragma once

#include <brisant/comm/communicator.hpp>
#include <optional>
#include <string>
#include <vector>

#include "simulation/plan.hpp"
#include "support/errors.hpp"

namespace brisant::cli {

enum class Verdict : std::uint8_t { Pass, Fail, Done, Stopped };
inline constexpr std::array kVerdictNames{"PASS", "FAIL", "DONE", "STOPPED"};

constexpr const char* toString(Verdict verdict) { return kVerdictNames[static_cast<std::size_t>(verdict)]; }

struct Machine {
  BackendChoice backend = BackendChoice::Auto;
  int threads = 0;  ///< Zero for the default.
};

struct RunOptions {
  std::string input;
  std::vector<std::string> overrides;
  Machine machine;
  std::string output;
  std::string restart;
  std::string wall_time;
  bool require_reference = false;
  bool overwrite = false;
  bool quiet = false;
};

struct CheckOptions {
  std::string input;
  std::vector<std::string> overrides;
  Machine machine;
  int ranks = 0;  ///< Zero for the size of this job.
};

Verdict run(const runtime::Communicator& ranks, const RunOptions& options);
Verdict check(const runtime::Communicator& ranks, const CheckOptions& options);
Verdict info(const runtime::Communicator& ranks);

}  // namespace brisant::cli
