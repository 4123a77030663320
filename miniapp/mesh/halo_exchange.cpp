#include "mesh/halo_exchange.hpp"

#include <utility>

namespace brisant {

HaloExchange::HaloExchange(const Domain& domain, HaloPlan plan, HaloOptions options, Timers& timers,
                           const runtime::RunQueue& queue)
    : timers_(timers),
      plan_(std::move(plan)),
      local_(domain.queue, "fill boundaries", plan_.local, plan_.components, plan_.precision),
      pack_(queue, "pack halo", plan_.pack, plan_.components, plan_.precision),
      unpack_(queue, "unpack halo", plan_.unpack, plan_.components, plan_.precision),
      exchange_(plan_.pack.empty() && plan_.unpack.empty() ? nullptr
                                                           : options.transport->plan(queue, plan_.traffic)) {}

HaloExchange::HaloExchange(const Domain& domain, const HaloShape& shape, HaloOptions options, Timers& timers)
    : HaloExchange(domain,
                   planHalo(domain.mesh, domain.split, domain.ranks.rank(), shape, options.self_messages),
                   options, timers, domain.queue) {}

void HaloExchange::copyLocally(const void* source, void* target) const {
  if (plan_.local.empty()) return;
  const auto timer = timers_.time(Phase::Packing);
  local_.run(source, target);
}

void HaloExchange::pack(const void* source) const {
  if (!exchange_) return;
  const auto timer = timers_.time(Phase::Packing);
  pack_.run(source, exchange_->outbox().data());
}

void HaloExchange::send() const {
  if (!exchange_) return;
  const auto timer = timers_.time(Phase::Packing);
  exchange_->start();
}

void HaloExchange::receive() const {
  if (!exchange_) return;
  const auto timer = timers_.time(Phase::Waiting);
  exchange_->finish();
}

void HaloExchange::unpack(void* target) const {
  if (!exchange_) return;
  const auto timer = timers_.time(Phase::Waiting);
  unpack_.run(exchange_->inbox().data(), target);
}

void HaloExchange::exchange(void* values) const {
  pack(values);
  send();
  receive();
  unpack(values);
}

void HaloExchange::copy(const void* source, void* target) const {
  pack(source);
  send();
  copyLocally(source, target);
  receive();
  unpack(target);
}

}  // namespace brisant
