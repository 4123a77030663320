// Loops, work groups and local memory.
#include <algorithm>
#include <brisant/launch/buffer.hpp>
#include <brisant/launch/local_memory.hpp>
#include <brisant/launch/loops.hpp>
#include <brisant/launch/split_barrier.hpp>
#include <numeric>

#include "fixture.hpp"

namespace brisant::runtime {
namespace {

using LaunchTest = RuntimeTest;

std::vector<int> countFrom(int first, int count) {
  std::vector<int> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// Adds rather than stores, so that a second visit shows.
struct AddIndex {
  Span<int> cells;
  Range3 box{};
  BRISANT_INLINE void operator()(std::int64_t index) const { cells[index] += static_cast<int>(index) + 1; }
  BRISANT_INLINE void operator()(int i, int j, int k) const { (*this)(i + box.nx * (j + box.ny * k)); }
};

TEST_F(LaunchTest, LoopsVisitEachIndexOnce) {
  for (const Range3 box :
       {Range3{0, 4, 4}, Range3{1, 1, 1}, Range3{257, 1, 1}, Range3{1, 3, 85}, Range3{37, 23, 19}}) {
    const int size = box.nx * box.ny * box.nz;
    std::vector<int> expected = countFrom(1, size);
    expected.push_back(0);  // past the end
    const Buffer<int> cells(queue, size + 1);
    queue.zero(cells.data(), cells.bytes());
    forEach(RunCommand(queue), std::int64_t{size}, AddIndex{cells.span()});
    EXPECT_TRUE(cells.toHost() == expected) << size;
    queue.zero(cells.data(), cells.bytes());
    forEach(RunCommand(queue), box, AddIndex{cells.span(), box});
    EXPECT_TRUE(cells.toHost() == expected) << size;
  }
}

TEST_F(LaunchTest, ABoxWithANegativeSideIsEmptyAndOneTooLargeIsRefused) {
  const Buffer<int> cells(queue, std::vector{0});
  for (const Range3 box : {Range3{-1, -1, 4}, Range3{4, -1, -1}, Range3{-1, 4, 4}}) {
    forEach(RunCommand(queue), box, AddIndex{cells.span(), {0, 0, 0}});
  }
  EXPECT_EQ(cells.toHost()[0], 0);
  EXPECT_THROW(forEach(RunCommand(queue), Range3{1 << 30, 1 << 30, 1 << 4}, AddIndex{}), UsageError);
}

struct Neighbours {
  int below;
  int above;
  double wide;  // more than one shuffle's worth
};

struct Exchange {
  Span<Neighbours> found;
  BRISANT_INLINE void operator()(const WorkGroup& group) const {
    const auto me = static_cast<int>(group.globalThread());
    const Neighbours above = group.shuffleDown(Neighbours{0, me, me / 3.0}, 3);
    found[me] = {group.shuffleUp(me, 1), above.above, above.wide};
  }
};

TEST_F(LaunchTest, ShufflesStayInsideTheWarp) {
  const Buffer<Neighbours> found(queue, 128);
  launch(RunCommand(queue), {2, 64}, Exchange{found.span()});
  int me = 0;
  for (const Neighbours& neighbours : found.toHost()) {
    EXPECT_EQ(neighbours.below, me % 32 == 0 ? me : me - 1);
    EXPECT_EQ(neighbours.above, me % 32 >= 29 ? me : me + 3);
    EXPECT_EQ(neighbours.wide, neighbours.above / 3.0);
    ++me;
  }
}

TEST_F(LaunchTest, AnImpossibleGridIsRefused) {
  const RunCommand command(queue, "exchange");
  for (const Grid grid : {Grid{1, 0}, Grid{1, 1025}, Grid{-1, 32}, Grid{std::int64_t{1} << 31, 32}}) {
    EXPECT_TRUE(throwsSaying<UsageError>({"'exchange'", std::to_string(grid.groups) + " groups"},
                                         [&] { launch(command, grid, Exchange{}); }));
  }
  EXPECT_NO_THROW(launch(command, {0, 32}, Exchange{}));
  queue.barrier();
}

/// Each group reverses one tile of the values, so that every element passes between threads.
template <int Extent>
struct ReverseTiles {
  LocalMemory<int, Extent> local;
  Span<int> values;

  BRISANT_INLINE void operator()(const WorkGroup& group) const {
    const SmallSpan<int, Extent> tile = local.span();
    const std::int64_t first = group.index() * tile.size();
    const int count =
        values.size() - first < tile.size() ? static_cast<int>(values.size() - first) : tile.size();
    for (int at = group.thread(); at < count; at += group.size()) group.fetch(tile[at], values[first + at]);
    group.awaitFetches();
    group.barrier();
    for (int at = group.thread(); at < count; at += group.size()) values[first + at] = tile[count - 1 - at];
  }
};

/// Two and a half tiles: some threads of the last group have no element.
template <int Extent>
void checkReversal(const RunCommand& command, LocalMemory<int, Extent> local, int tile, int threads) {
  std::vector<int> expected = countFrom(0, 2 * tile + tile / 2);
  const Buffer<int> values(command.queue(), expected);
  launch(command, {3, threads}, ReverseTiles<Extent>{local, values.span()});
  const auto second = expected.begin() + tile;
  std::reverse(expected.begin(), second);
  std::reverse(second, second + tile);
  std::reverse(second + tile, expected.end());
  EXPECT_TRUE(values.toHost() == expected) << "tiles of " << tile;
}

using LocalMemoryTest = RuntimeTest;

TEST_F(LocalMemoryTest, StaticExtent) {
  RunCommand command(queue);
  const LocalMemory<int, 100> local(command);
  EXPECT_EQ(command.localBytes(), 400U);
  checkReversal(command, local, 100, 100);
}

TEST_F(LocalMemoryTest, DynamicExtentPast48KiBUpToTheDevicesLimit) {
  const auto most = static_cast<int>(runner.device().local_memory_bytes / sizeof(int));
  for (const int tile : {2, 77, 12'288, 12'289, most, 13'000}) {
    RunCommand command(queue);
    checkReversal(command, LocalMemory<int>(command, tile), tile, 96);
  }
}

/// In each round a thread takes the value of the thread 33 further on, and adds the round to it.
struct PassAround {
  static constexpr int kThreads = 100;
  static constexpr int kRounds = 7;
  struct Memory {
    SplitBarrier written, read;
    int values[kThreads];
  };
  LocalMemory<Memory, 1> local;
  Span<int> values;
  int absent = -1;

  BRISANT_INLINE void operator()(const WorkGroup& group) const {
    Memory& memory = local.span()[0];
    if (group.thread() == 0) memory.written.prepare(kThreads);
    if (group.thread() == 1) memory.read.prepare(kThreads);
    group.fetch(memory.values[group.thread()], values[group.globalThread()]);
    group.closeFetches();
    group.awaitClosedFetches();
    group.barrier();
    int mine = memory.values[group.thread()];
    for (int round = 0; round < kRounds && group.thread() != absent; ++round) {
      memory.read.wait(round - 1);
      memory.values[group.thread()] = mine;
      memory.written.arrive();
      memory.written.wait(round);
      mine = memory.values[(group.thread() + 33) % kThreads] + round;
      memory.read.arrive();
    }
    values[group.globalThread()] = mine;
  }
};

TEST_F(LocalMemoryTest, SplitBarriersOrderEachRound) {
  constexpr int kThreads = PassAround::kThreads;
  const Buffer<int> values(queue, countFrom(0, 3 * kThreads));
  RunCommand command(queue);
  PassAround kernel{LocalMemory<PassAround::Memory, 1>(command), values.span()};
  launch(command, {3, kThreads}, kernel);
  int me = 0;
  for (const int value : values.toHost()) {
    EXPECT_EQ(value, me / kThreads * kThreads + (me + 33 * PassAround::kRounds) % kThreads + 21) << me;
    ++me;
  }

  if (queue.backend() != Backend::Cpu) return;  // a GPU would hang
  kernel.absent = 40;
  EXPECT_THROW((launch(command, {1, kThreads}, kernel), queue.barrier()), UsageError);
}

struct alignas(256) Aligned {
  int value;
};

/// Four arrays of different alignments. Each thread fills its elements, and reads its neighbour's.
struct SeveralArrays {
  static constexpr int kThreads = 35;
  LocalMemory<char> bytes;
  LocalMemory<double, kThreads> reals;
  LocalMemory<short, kThreads> shorts;
  LocalMemory<Aligned> aligned;
  Span<int> sums;
  Span<std::uintptr_t> addresses;

  BRISANT_INLINE void operator()(const WorkGroup& group) const {
    const int me = group.thread();
    bytes.span()[me] = static_cast<char>(me);
    reals.span()[me] = 10.0 * me;
    shorts.span()[me] = static_cast<short>(100 * me);
    aligned.span()[me].value = 1000 * me;
    group.barrier();
    const int next = (me + 1) % kThreads;
    sums[me] = bytes.span()[next] + static_cast<int>(reals.span()[next]) + shorts.span()[next] +
               aligned.span()[next].value;
    if (me != 0) return;
    addresses[0] = reinterpret_cast<std::uintptr_t>(reals.span().data());
    addresses[1] = reinterpret_cast<std::uintptr_t>(aligned.span().data());
  }
};

TEST_F(LocalMemoryTest, SeveralArraysAreAlignedAndApart) {
  constexpr int kThreads = SeveralArrays::kThreads;
  const Buffer<int> sums(queue, kThreads);
  const Buffer<std::uintptr_t> addresses(queue, 2);
  RunCommand command(queue);
  const SeveralArrays kernel{LocalMemory<char>(command, kThreads),
                             LocalMemory<double, kThreads>(command),
                             LocalMemory<short, kThreads>(command),
                             LocalMemory<Aligned>(command, kThreads),
                             sums.span(),
                             addresses.span()};
  EXPECT_EQ(command.localBytes(), 512 + kThreads * sizeof(Aligned));
  launch(command, {1, kThreads}, kernel);
  int me = 0;
  for (const int sum : sums.toHost()) EXPECT_EQ(sum, 1111 * (++me % kThreads));
  EXPECT_EQ(addresses.toHost()[0] % alignof(double), 0U);
  EXPECT_EQ(addresses.toHost()[1] % alignof(Aligned), 0U);
}

TEST_F(LocalMemoryTest, WhatCannotFitIsRefused) {
  const std::size_t limit = runner.device().local_memory_bytes;
  RunCommand command(queue, "stencil");
  const auto reserve = [&](std::int64_t count) { return LocalMemory<double>(command, count); };
  reserve(static_cast<std::int64_t>(limit / sizeof(double)) - 1);
  EXPECT_TRUE(throwsSaying<UsageError>({"'stencil'", std::to_string(limit + 8), std::to_string(limit)},
                                       [&] { reserve(2); }));
  EXPECT_TRUE(throwsSaying<UsageError>({"overflow"}, [&] { reserve(std::int64_t{1} << 61); }));
  EXPECT_THROW(reserve(-1), UsageError);
  reserve(1);
  EXPECT_EQ(command.localBytes(), limit);
}

struct TailSkipsTheBarrier {
  BRISANT_INLINE void operator()(const WorkGroup& group) const {
    if (group.globalThread() < 100) group.barrier();
  }
};

// On a GPU this is undefined, so it runs on the CPU whichever back end is under test.
TEST_F(LocalMemoryTest, TheHostReportsAMissedBarrier) {
  Runner cpu(Backend::Cpu);
  for (const bool host_thread : {false, true}) {
    const RunQueue on_cpu(cpu, {.host_thread = host_thread});
    EXPECT_TRUE(throwsSaying<UsageError>({"work group 1", "barrier"}, [&] {
      launch(RunCommand(on_cpu), {2, 64}, TailSkipsTheBarrier{});
      on_cpu.barrier();
    }));
  }
}

}  // namespace
}  // namespace brisant::runtime
