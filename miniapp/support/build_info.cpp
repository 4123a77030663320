#include "support/build_info.hpp"

#include <H5public.h>

#include <brisant/backend/driver.hpp>
#include <brisant/comm/communicator.hpp>

#include "build_stamp.hpp"
#include "support/json.hpp"

namespace brisant {

const char* version() { return BRISANT_VERSION; }

std::vector<std::pair<std::string, std::string>> buildInfo() {
  const std::string cuda = runtime::toolkitVersion();
  return {{"version", BRISANT_VERSION},
          {"commit", BRISANT_COMMIT},
          {"build_type", BRISANT_BUILD_TYPE},
          {"compiler", BRISANT_COMPILER},
          {"cuda", cuda.empty() ? "none" : cuda + " for " BRISANT_CUDA_ARCHITECTURES},
          {"mpi", runtime::mpiVersion()},
          {"hdf5", H5_VERSION}};
}

std::string buildInfoAsJson() {
  Json json;
  for (const auto& [name, value] : buildInfo()) json[name] = value;
  return toText(json);
}

}  // namespace brisant
