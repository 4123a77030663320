#pragma once

namespace brisant::runtime {

/// Names its lifetime on a profiler's timeline (NVTX). It does nothing in a build without CUDA.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  ~TraceRange();  // NOLINT(performance-trivially-destructible): only without CUDA
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
};

}  // namespace brisant::runtime
