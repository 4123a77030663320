#include <sys/mman.h>
#include <unistd.h>

#include <brisant/backend/host_memory.hpp>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>

namespace brisant::runtime {

std::size_t pageSize() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

void* allocatePages(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, pageSize(), bytes) != 0) return nullptr;
  // A sweep over a large mesh outruns the TLB with small pages. It is only a hint.
  if (bytes >= std::size_t{4} << 20) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

std::size_t availableHostBytes() {
  std::ifstream meminfo("/proc/meminfo");
  std::string key;
  std::size_t kibibytes = 0;
  while (meminfo >> key >> kibibytes && key != "MemAvailable:") {
    meminfo.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return kibibytes * 1024;
}

}  // namespace brisant::runtime
