#include <algorithm>
#include <brisant/core/error.hpp>
#include <brisant/launch/buffer.hpp>
#include <cstring>

namespace brisant::runtime::detail {

void awaitQuietly(const RunQueue& queue) {
  const RunEvent done(queue.runner());
  queue.record(done);
  done.wait();
}

const RunQueue& BufferRelease::queue() const {
  if (!owner || !hasQueue())
    throw UsageError("a buffer has no queue when it was made by default or moved from");
  return *owner;
}

void* BufferRelease::allocate() const {
  Runner& runner = queue().runner();
  if (source == Source::Pool) return runner.pool(resource).allocateMemory(bytes, queue());
  try {
    return runner.blocks(resource).allocateMemory(bytes);
  } catch (const OutOfMemory&) {
    runner.pool(resource).trim();
    return runner.blocks(resource).allocateMemory(bytes);
  }
}

void BufferRelease::operator()(void* memory) const noexcept {
  try {
    Runner& runner = queue().runner();
    if (source == Source::Pool) return runner.pool(resource).freeMemory(memory, bytes, queue());
    awaitQuietly(queue());
    runner.blocks(resource).freeMemory(memory, bytes);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost device takes its memory along
  }
}

// It needs no kernel, so it serves any type, resource and compiler: it copies a seed, and then doubles it.
void fillBytes(const RunQueue& queue, MemoryResource resource, std::span<std::byte> memory,
               std::span<const std::byte> element) {
  const bool is_zero = std::ranges::all_of(element, [](std::byte byte) { return byte == std::byte{0}; });
  if (is_zero && resource != MemoryResource::Host) return queue.zero(memory.data(), memory.size());

  constexpr std::size_t kSeedBytes = 16 << 10;
  std::vector<std::byte> seed(std::min(memory.size(), roundUp(kSeedBytes, element.size())));
  for (std::size_t at = 0; at < seed.size(); at += element.size())
    std::memcpy(&seed[at], element.data(), element.size());
  queue.copy(memory.data(), seed.data(), seed.size());
  awaitQuietly(queue);
  for (std::size_t done = seed.size(); done < memory.size(); done *= 2) {
    queue.copy(&memory[done], memory.data(), std::min(done, memory.size() - done));
  }
}

}  // namespace brisant::runtime::detail
