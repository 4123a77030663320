#pragma once

#include <optional>

namespace brisant {

/// What an allocation must meet, besides the right bits.
struct AcceptanceLimits {
  /// Shared caches and clocks make CPU cores far less even than GPUs.
  static constexpr double kGpuMargin = 0.1;
  static constexpr double kCpuMargin = 0.35;

  std::optional<double> margin;  ///< The fraction by which a rank may be slower than the median.
  double min_rate = 0;           ///< Hydro cell updates a second, on every rank.
  std::optional<int> expected_gpus;
  bool allow_mixed = false;
  bool allow_shared = false;
};

}  // namespace brisant
