#pragma once

#include <cstdint>

namespace brisant {

inline constexpr int kMostSubsteps = 32;

/// What a step of the tracers tells the host.
struct Tally {
  std::int64_t rough_cells;
  std::int64_t wishes[kMostSubsteps + 1];  ///< The cells that need each number of substeps.
};

}  // namespace brisant
