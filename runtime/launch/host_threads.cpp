#include <brisant/launch/host_threads.hpp>
#include <exception>

// Declared here because <omp.h> belongs to one compiler, and tools built on another cannot read it.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" int omp_get_max_threads();
extern "C" int omp_get_thread_num();
// NOLINTEND(readability-identifier-naming)

namespace brisant::runtime {

int defaultHostThreads() { return omp_get_max_threads(); }

void runHostTasks(int threads, std::int64_t count, const std::function<void(std::int64_t, int)>& task) {
  if (threads == 1 || count == 1) {
    for (std::int64_t index = 0; index < count; ++index) task(index, 0);
    return;
  }
  std::exception_ptr failure;
  // A static schedule gives a thread the same memory every step: its cache, and its NUMA node.
#pragma omp parallel for num_threads(threads) schedule(static)
  for (std::int64_t index = 0; index < count; ++index) {
    try {
      task(index, omp_get_thread_num());
    } catch (...) {
#pragma omp critical(brisant_task_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace brisant::runtime
