#pragma once

#include <gtest/gtest.h>

#include <brisant/core/error.hpp>
#include <brisant/launch/run_queue.hpp>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "support/backend.hpp"

namespace brisant::runtime {

/// A runner on the back end under test. On the CPU its queue is asynchronous, as a GPU's is, and its
/// loops are split among several threads.
class RuntimeTest : public ::testing::Test {
 protected:
  static RunnerOptions options(PoolOptions pool = {}) {
    return {.backend = testing::backend(), .threads = 3, .pool = pool};
  }
  static RunQueue asynchronousQueue(Runner& owner) { return RunQueue(owner, {.host_thread = true}); }

  Runner runner{options()};
  RunQueue queue = asynchronousQueue(runner);
};

/// The resources that kernels can touch. CUDA managed memory is left to managed_memory_test.cpp.
inline std::vector<MemoryResource> kernelResources() {
  if (testing::onGpu()) return {MemoryResource::Device, MemoryResource::Pinned};
  return {MemoryResource::Device, MemoryResource::Pinned, MemoryResource::Unified};
}

inline std::uintptr_t addressOf(const void* memory) { return reinterpret_cast<std::uintptr_t>(memory); }

/// Whether action() throws an Exception whose message has all of `phrases`.
template <class Exception, class Action>
::testing::AssertionResult throwsSaying(std::initializer_list<std::string> phrases, Action action) {
  try {
    action();
  } catch (const Exception& error) {
    for (const std::string& phrase : phrases) {
      if (std::string_view(error.what()).find(phrase) == std::string_view::npos) {
        return ::testing::AssertionFailure() << '"' << error.what() << "\" lacks \"" << phrase << '"';
      }
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace brisant::runtime
