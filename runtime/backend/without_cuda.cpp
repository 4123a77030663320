// Takes the place of cuda_driver.cpp in a build without the CUDA Toolkit.
#include <brisant/backend/driver.hpp>
#include <brisant/core/error.hpp>
#include <brisant/core/trace.hpp>

namespace brisant::runtime {

std::unique_ptr<Driver> makeCudaDriver(int) {
  throw DeviceError("no GPU can be used: " + countGpus().why_none);
}

GpuCensus countGpus() { return {0, "this build has no CUDA back end"}; }

std::string toolkitVersion() { return {}; }

TraceRange::TraceRange(const char*) {}
TraceRange::~TraceRange() = default;

}  // namespace brisant::runtime
