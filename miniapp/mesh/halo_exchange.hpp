#pragma once

#include <vector>

#include "mesh/field.hpp"
#include "mesh/transfer_kernel.hpp"
#include "support/timers.hpp"

namespace brisant {

enum class HaloPath : std::uint8_t {
  Staged,  ///< Through pinned memory, in parts, so that copies and messages overlap.
  Direct,  ///< MPI reads and writes the device's buffers.
};

struct HaloOptions {
  HaloPath path = HaloPath::Staged;
  bool self_messages = false;
};

/// Fills a field's ghost cells from walls and neighbours. Packing and unpacking have queues of their
/// own, so the domain's queue can work on the interior between start() and finish(). Collective.
class HaloExchange {
 public:
  HaloExchange(const Domain& domain, const HaloShape& shape, HaloOptions options, Timers& timers);

  /// Queues the packing, and on the domain's queue fills the ghost cells that need no message.
  void start(const Field& field);
  /// Blocks until the messages have arrived. Work on arrivalQueue() then sees every ghost cell.
  void finish(const Field& field);
  /// Makes the domain's queue wait for all work on arrivalQueue() so far.
  void rejoin();

  /// All three in turn.
  void fill(const Field& field);

  const HaloPlan& plan() const { return plan_; }
  const runtime::RunQueue& arrivalQueue() const { return arrivals_; }

 private:
  /// A part of a message. A rank's parts for one peer go in order, so they need no tags.
  struct Outgoing {
    Message part;
    runtime::RunEvent ready;
  };

  bool staged() const { return options_.path == HaloPath::Staged; }
  void postReceives();
  void sendAsReady();
  /// Copies up the parts that have arrived; false once none is outstanding.
  bool forwardArrivals(bool block);

  const Domain& domain_;
  HaloOptions options_;
  Timers& timers_;
  HaloPlan plan_;
  runtime::Communicator ranks_;
  runtime::RunQueue departures_;
  runtime::RunQueue arrivals_;
  TransferKernel local_;
  TransferKernel pack_;
  TransferKernel unpack_;
  runtime::Buffer<double> send_;
  runtime::Buffer<double> receive_;
  runtime::Buffer<double> staged_send_;
  runtime::Buffer<double> staged_receive_;
  std::vector<Outgoing> outgoing_;
  std::vector<Message> incoming_;
  std::vector<MPI_Request> send_requests_;
  std::vector<MPI_Request> receive_requests_;
  std::vector<int> arrived_;
  runtime::RunEvent field_ready_;
  runtime::RunEvent walls_ready_;
  runtime::RunEvent arrivals_done_;
};

}  // namespace brisant
