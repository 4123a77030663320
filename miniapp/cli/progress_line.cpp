#include "cli/progress_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>

#include "support/console.hpp"

namespace brisant::cli {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a handler can reach nothing else
std::atomic<bool> was_woken = false;

/// mpirun gives its ranks a pseudo-terminal even when its own output goes to a file.
bool writesToTerminal() {
  return isatty(STDOUT_FILENO) == 1 && std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr;
}

}  // namespace

ProgressLine::ProgressLine(const Simulation& simulation, const LoopMeter& loop, bool enabled)
    : simulation_(simulation), loop_(loop), enabled_(enabled), in_place_(writesToTerminal()) {
  if (!enabled_) return;
  struct sigaction action{};
  action.sa_handler = [](int) { was_woken = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGCONT, &action, nullptr);
}

ProgressLine::~ProgressLine() {
  if (line_is_open_) emit(stdout, "\n");
}

void ProgressLine::update() {
  if (!enabled_) return;
  // In a log, lines thin out from one every 2 seconds to one a minute.
  const double interval = in_place_ ? 0.2 : std::clamp(since_start_.seconds() / 10, 2.0, 60.0);
  if (since_shown_.seconds() < interval && !simulation_.finished()) return;
  since_shown_ = {};
  // A launcher wakes a stopped rank in order to end it, when another has already printed the verdict.
  if (was_woken.exchange(false) && !simulation_.finished()) return;

  const Progress& at = simulation_.progress();
  const auto left = static_cast<std::int64_t>(std::min(secondsLeft(), 1e9));
  const std::string line =
      fmt::format("step {}  time {:.6g}  dt {:.3g}  {:.3g} cells/s  {}:{:02}:{:02} left", at.step, at.time,
                  at.dt, loop_.cellUpdatesPerSecond(), left / 3600, left / 60 % 60, left % 60);
  emit(stdout, in_place_ ? "\r" + line + "\033[K" : line + "\n");
  line_is_open_ = in_place_;
}

double ProgressLine::secondsLeft() const {
  const Progress& at = simulation_.progress();
  const TimeConfig& limits = simulation_.config().time;
  const double steps_left =
      std::min((limits.end - at.time) / at.dt, static_cast<double>(limits.max_steps - at.step));
  return steps_left * since_start_.seconds() / static_cast<double>(loop_.steps());
}

}  // namespace brisant::cli
