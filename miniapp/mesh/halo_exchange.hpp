#pragma once

#include <brisant/comm/transport.hpp>

#include "mesh/field.hpp"
#include "mesh/transfer_kernel.hpp"
#include "support/timers.hpp"

namespace brisant {

struct HaloOptions {
  runtime::Transport* transport = nullptr;  ///< May be null where there are no messages.
  bool self_messages = false;
};

/// Carries out a HaloPlan. Collective.
class HaloExchange {
 public:
  /// Messages are packed, sent and unpacked on `queue`, or else on the domain's.
  HaloExchange(const Domain& domain, HaloPlan plan, HaloOptions options, Timers& timers,
               const runtime::RunQueue& queue);
  HaloExchange(const Domain& domain, const HaloShape& shape, HaloOptions options, Timers& timers);

  /// Fills the ghost cells that need no message, on the domain's queue. Does not block.
  void fillLocally(void* values) const { copyLocally(values, values); }
  void fillLocally(const Field& field) const { fillLocally(field.buffer().data()); }
  /// The stages of the messages. Only receive() may block, until they have arrived.
  void pack(const Field& field) const { pack(field.buffer().data()); }
  void send() const;
  void receive() const;
  void unpack(const Field& field) const { unpack(field.buffer().data()); }

  /// All of those, where there is one queue.
  void exchange(void* values) const;
  /// The same with the local copies.
  void copy(const void* source, void* target) const;
  void fill(void* values) const { copy(values, values); }
  void fill(const Field& field) const { fill(field.buffer().data()); }

  const HaloPlan& plan() const { return plan_; }
  bool hasMessages() const { return exchange_ != nullptr; }
  /// Needs some.
  runtime::Exchange& messages() const { return *exchange_; }

 private:
  void copyLocally(const void* source, void* target) const;
  void pack(const void* source) const;
  void unpack(void* target) const;

  Timers& timers_;
  HaloPlan plan_;
  TransferKernel local_;
  TransferKernel pack_;
  TransferKernel unpack_;
  std::unique_ptr<runtime::Exchange> exchange_;  ///< Null if this rank has no messages.
};

}  // namespace brisant
