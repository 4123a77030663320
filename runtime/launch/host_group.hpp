// Work groups on the host. Each thread of a group is a fibre, so barriers and warp exchanges are real.
#pragma once

#include <brisant/backend/driver.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace brisant::runtime::detail {

inline constexpr int kWarpSize = 32;
inline constexpr std::size_t kLocalMemoryAlignment = 1024;

struct ThreadPosition {
  std::int64_t group;
  std::int64_t groups;
  int thread;
  int threads;
};

/// Runs a grid and blocks. Throws UsageError if some threads of a group miss a barrier or exchange.
void runHostGroups(int host_threads, Grid grid, std::size_t local_bytes,
                   const std::function<void(const ThreadPosition&)>& kernel);

// For the running fibre.
void hostBarrier();
/// Returns once other fibres have raised `count` to `least`.
void hostAwait(const unsigned& count, unsigned least);
/// Copies to `result` what `source_lane` offers, or the caller's own offer if there is no such lane.
void hostShuffle(const void* offer, void* result, std::size_t bytes, int source_lane);

}  // namespace brisant::runtime::detail
