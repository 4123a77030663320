// The CPU back end's threads. OpenMP stays behind this header, so users need no compiler flag.
#pragma once

#include <cstdint>
#include <functional>

namespace brisant::runtime {

/// OMP_NUM_THREADS, or else the number of CPUs that the process may run on.
int defaultHostThreads();

/// Calls task(index, thread) for each index in [0, count), with thread in [0, threads). Blocks, and
/// rethrows one of the exceptions if tasks throw.
void runHostTasks(int threads, std::int64_t count, const std::function<void(std::int64_t, int)>& task);

}  // namespace brisant::runtime
