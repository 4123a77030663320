// Brisant's accelerator runtime: memory, launches and reductions on a CUDA GPU or the CPU, joined
// across MPI ranks. docs/runtime.md is its manual.
//
// Include reduce/scan.hpp and reduce/filter.hpp yourself: they bring CUB, which is slow to compile.
#pragma once

#include <brisant/backend/telemetry.hpp>
#include <brisant/comm/all_reduce.hpp>
#include <brisant/comm/communicator.hpp>
#include <brisant/comm/generic_reducer.hpp>
#include <brisant/comm/placement.hpp>
#include <brisant/comm/transport.hpp>
#include <brisant/comm/transport_trial.hpp>
#include <brisant/comm/watchdog.hpp>
#include <brisant/core/error.hpp>
#include <brisant/core/span.hpp>
#include <brisant/core/trace.hpp>
#include <brisant/launch/atomic_ref.hpp>
#include <brisant/launch/buffer.hpp>
#include <brisant/launch/local_memory.hpp>
#include <brisant/launch/loops.hpp>
#include <brisant/launch/phases.hpp>
#include <brisant/launch/prefetch.hpp>
#include <brisant/launch/run_command.hpp>
#include <brisant/launch/run_queue.hpp>
#include <brisant/launch/runner.hpp>
#include <brisant/launch/split_barrier.hpp>
#include <brisant/launch/std_allocator.hpp>
#include <brisant/reduce/reduce_loops.hpp>
#include <brisant/reduce/reduce_phases.hpp>
#include <brisant/reduce/reduction.hpp>
