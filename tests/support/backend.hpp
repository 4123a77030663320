#pragma once

#include <brisant/backend/driver.hpp>

namespace brisant::testing {

/// The back end that this run of the test program is for: --backend=cpu (the default) or cuda.
runtime::Backend backend();

inline bool onGpu() { return backend() == runtime::Backend::Cuda; }

}  // namespace brisant::testing
