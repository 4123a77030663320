#include <ucontext.h>

#include <algorithm>
#include <brisant/backend/host_memory.hpp>
#include <brisant/core/error.hpp>
#include <brisant/core/portability.hpp>
#include <brisant/launch/host_group.hpp>
#include <brisant/launch/host_local_memory.hpp>
#include <brisant/launch/host_threads.hpp>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace brisant::runtime::detail {
namespace {

constexpr std::size_t kStackBytes = std::size_t{128} << 10;

/// Runs work groups one at a time on the calling thread. A fibre runs until it must wait, so the
/// threads of a group are as far out of step as its barriers allow, and a missing one shows.
class FibreGroup {
 public:
  using Kernel = std::function<void(const ThreadPosition&)>;

  FibreGroup(Grid grid, std::size_t local_bytes, const Kernel& kernel)
      : grid_(grid),
        kernel_(&kernel),
        fibres_(static_cast<std::size_t>(grid.threads)),
        stacks_(makePages(fibres_.size() * kStackBytes)),
        local_(local_bytes) {}

  void run(std::int64_t group) {
    group_ = group;
    running = this;
    local_.poison();
    for (std::size_t thread = 0; thread < fibres_.size(); ++thread) prepare(thread);
    do {
      for (std::size_t first = 0; first < fibres_.size(); first += kWarpSize) runWarp(first);
    } while (releaseAwaiting() || releaseAll(0, fibres_.size(), State::AtBarrier));

    if (std::ranges::any_of(fibres_, [](const Fibre& fibre) { return fibre.state != State::Done; })) {
      throw UsageError("in work group " + std::to_string(group) +
                       ", some threads wait at a barrier or shuffle that the others never reach");
    }
  }

  void barrier() { suspend(State::AtBarrier); }

  void await(const unsigned& count, unsigned least) {
    fibres_[current_].awaited = {&count, least};
    if (count < least) suspend(State::Awaiting);
  }

  void shuffle(const void* offer, void* result, std::size_t bytes, int source_lane) {
    const std::size_t source = current_ / kWarpSize * kWarpSize + static_cast<std::size_t>(source_lane);
    const bool exists = source_lane >= 0 && source_lane < kWarpSize && source < fibres_.size();
    fibres_[current_].exchange = {offer, result, bytes, exists ? source : current_};
    suspend(State::AtShuffle);
  }

  static inline thread_local FibreGroup* running = nullptr;

 private:
  enum class State : std::uint8_t { Ready, AtBarrier, AtShuffle, Awaiting, Done };

  struct Exchange {
    const void* offer;
    void* result;
    std::size_t bytes;
    std::size_t source;
  };

  struct Awaited {
    const unsigned* count;
    unsigned least;
  };

  struct Fibre {
    ucontext_t context;
    State state;
    Exchange exchange;
    Awaited awaited;
  };

  void prepare(std::size_t thread) {
    Fibre& fibre = fibres_[thread];
    fibre.state = State::Ready;
    getcontext(&fibre.context);
    fibre.context.uc_stack = {
        .ss_sp = stacks_.get() + thread * kStackBytes, .ss_flags = 0, .ss_size = kStackBytes};
    fibre.context.uc_link = &scheduler_;
    makecontext(&fibre.context, &FibreGroup::enter, 0);
  }

  static void enter() {
    FibreGroup& self = *running;
    try {
      (*self.kernel_)({self.group_, self.grid_.groups, static_cast<int>(self.current_), self.grid_.threads});
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    self.fibres_[self.current_].state = State::Done;
  }

  void suspend(State state) {
    fibres_[current_].state = state;
    swapcontext(&fibres_[current_].context, &scheduler_);
  }

  /// Runs one warp through its shuffles, up to its next barrier.
  void runWarp(std::size_t first) {
    const std::size_t end = std::min(first + kWarpSize, fibres_.size());
    while (true) {
      for (current_ = first; current_ < end; ++current_) {
        if (fibres_[current_].state == State::Ready) swapcontext(&scheduler_, &fibres_[current_].context);
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
      }
      if (!releaseAll(first, end, State::AtShuffle)) return;
      for (std::size_t thread = first; thread < end; ++thread) {
        const Exchange& exchange = fibres_[thread].exchange;
        std::memcpy(exchange.result, fibres_[exchange.source].exchange.offer, exchange.bytes);
      }
    }
  }

  /// Makes the fibres ready if all of them wait in the same way.
  bool releaseAll(std::size_t first, std::size_t end, State waiting) {
    for (std::size_t thread = first; thread < end; ++thread) {
      if (fibres_[thread].state != waiting) return false;
    }
    for (std::size_t thread = first; thread < end; ++thread) fibres_[thread].state = State::Ready;
    return true;
  }

  /// Makes those fibres ready whose counts have been reached.
  bool releaseAwaiting() {
    bool any = false;
    for (Fibre& fibre : fibres_) {
      if (fibre.state != State::Awaiting || *fibre.awaited.count < fibre.awaited.least) continue;
      fibre.state = State::Ready;
      any = true;
    }
    return any;
  }

  Grid grid_;
  const Kernel* kernel_;
  std::vector<Fibre> fibres_;
  Pages stacks_;
  HostLocalMemory local_;
  ucontext_t scheduler_{};
  std::int64_t group_ = 0;
  std::size_t current_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void runHostGroups(int host_threads, Grid grid, std::size_t local_bytes,
                   const std::function<void(const ThreadPosition&)>& kernel) {
  const std::int64_t workers = std::min<std::int64_t>(host_threads, grid.groups);
  runHostTasks(host_threads, workers, [&](std::int64_t worker, int) {
    FibreGroup fibres(grid, local_bytes, kernel);
    for (std::int64_t group = worker; group < grid.groups; group += workers) fibres.run(group);
  });
}

void hostBarrier() { FibreGroup::running->barrier(); }

void hostAwait(const unsigned& count, unsigned least) { FibreGroup::running->await(count, least); }

void hostShuffle(const void* offer, void* result, std::size_t bytes, int source_lane) {
  FibreGroup::running->shuffle(offer, result, bytes, source_lane);
}

}  // namespace brisant::runtime::detail
