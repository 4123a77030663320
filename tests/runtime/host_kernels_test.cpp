// What only a kernel on the CPU can do: throw, sleep, or be caught misusing local memory. These run on the
// CPU whichever back end is under test.
#include <algorithm>
#include <brisant/comm/transport.hpp>
#include <brisant/launch/phases.hpp>
#include <brisant/reduce/reduce_loops.hpp>
#include <set>
#include <thread>

#include "fixture.hpp"

namespace brisant::runtime {
namespace {

class HostKernelsTest : public ::testing::Test {
 protected:
  Runner runner{{.threads = 3}};
  RunQueue queue{runner, {.host_thread = true}};
};

TEST_F(HostKernelsTest, AReductionIsRightAfterAKernelHasThrown) {
  Reduction<ExactSum, ReduceFunctorSum<int>> reduction(queue);
  const auto count = [&](std::int64_t failing_group) {
    RunCommand command(queue);
    launch(command, {6, 2}, [=, info = reduction.attach(command, 6)](const WorkGroup& group) {
      auto partials = info.begin(group);
      if (group.index() == failing_group) throw Error("a bad cell");
      partials.get<0>().add(0.5);
      partials.get<1>().add(1);
      info.finish(group, partials);
    });
  };
  count(4);
  EXPECT_TRUE(throwsSaying<Error>({"a bad cell"}, [&] { queue.barrier(); }));
  count(-1);
  const auto [halves, threads] = reduction.values();
  EXPECT_EQ(halves.rounded(), 6.0);
  EXPECT_EQ(threads, 12);
}

TEST_F(HostKernelsTest, FreeingABufferLeavesTheQueuesFailureToBeHeard) {
  runner.pool(MemoryResource::Device).trim();
  for (const Source source : {Source::Blocks, Source::Pool}) {
    {
      const Buffer<int> values(queue, 100, MemoryResource::Device, source);
      forEach(RunCommand(queue), 1, [](std::int64_t) { throw Error("a bad cell"); });
    }
    runner.pool(MemoryResource::Device).trim();
    EXPECT_EQ(runner.stats(MemoryResource::Device).bytes, 0U);
    EXPECT_TRUE(throwsSaying<Error>({"a bad cell"}, [&] { queue.barrier(); }));
  }
}

TEST_F(HostKernelsTest, EndingAnExchangeLeavesTheQueuesFailureToBeHeard) {
  const Communicator alone = Communicator::self();
  for (const TransportKind kind : {TransportKind::Staged, TransportKind::Direct}) {
    const auto transport = makeTransport(kind, alone, runner);
    auto exchange = transport->plan(queue, {{{0, 0, 8}}, {{0, 0, 8}}});
    forEach(RunCommand(queue), 1, [](std::int64_t) { throw Error("a bad cell"); });
    exchange.reset();
    EXPECT_TRUE(throwsSaying<Error>({"a bad cell"}, [&] { queue.barrier(); })) << toString(kind);
  }
}

TEST_F(HostKernelsTest, LocalMemoryOutsideItsLaunchIsRefused) {
  RunCommand command(queue);
  const LocalMemory<int, 4> local(command);
  const auto touch = [local](const auto&) { local.span()[3] = 1; };
  launch(command, {1, 1}, touch);
  EXPECT_NO_THROW(queue.barrier());
  forEach(command, 1, touch);
  EXPECT_TRUE(throwsSaying<UsageError>({"not forEach"}, [&] { queue.barrier(); }));
  launch(RunCommand(queue), {1, 1}, touch);
  EXPECT_TRUE(throwsSaying<UsageError>({"did not reserve"}, [&] { queue.barrier(); }));
  launchPhases(RunCommand(queue), {1, 1}, touch);
  EXPECT_TRUE(throwsSaying<UsageError>({"did not reserve"}, [&] { queue.barrier(); }));
}

TEST_F(HostKernelsTest, AShortHeavyLoopGetsEveryThread) {
  Reduction<ReduceFunctorSum<int>> reduction(queue);
  for (const int count : {3, 40}) {
    std::vector<std::thread::id> workers(static_cast<std::size_t>(count));
    const auto toil = [&](std::int64_t index, auto&...) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      workers[static_cast<std::size_t>(index)] = std::this_thread::get_id();
    };
    forEach(RunCommand(queue), count, toil);
    queue.barrier();
    EXPECT_EQ(std::set(workers.begin(), workers.end()).size(), 3U) << count;
    EXPECT_EQ(std::ranges::count(workers, std::thread::id{}), 0) << count;
    reduce("toil", reduction, count, toil);
    queue.barrier();
    EXPECT_EQ(std::set(workers.begin(), workers.end()).size(), 3U) << count;
  }
}

}  // namespace
}  // namespace brisant::runtime
