#include "simulation/reference.hpp"

#include <fmt/format.h>

namespace brisant {

Judgement judge(Simulation& /*simulation*/, const ReferenceConfig& reference, const std::string& digest) {
  Judgement judgement;
  if (reference.digest) {
    judgement.checks.push_back({"digest", digest == *reference.digest,
                                fmt::format("{}, and the reference is {}", digest, *reference.digest)});
  }
  return judgement;
}

}  // namespace brisant
