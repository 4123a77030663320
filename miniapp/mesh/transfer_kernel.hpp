#pragma once

#include <brisant/launch/buffer.hpp>

#include "mesh/halo_plan.hpp"

namespace brisant {

/// Carries out a list of transfers in one launch.
class TransferKernel {
 public:
  TransferKernel(const runtime::RunQueue& queue, const char* name, const std::vector<Transfer>& transfers,
                 int components, Precision precision);

  /// Does not block on a GPU.
  void run(const void* from, void* to) const;

 private:
  const char* name_;
  int components_;
  Precision precision_;
  runtime::Buffer<Transfer> pieces_;  // one for each work group
};

}  // namespace brisant
