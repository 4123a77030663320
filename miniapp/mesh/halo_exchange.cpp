#include "mesh/halo_exchange.hpp"

#include <algorithm>

namespace brisant {
namespace {

using runtime::MemoryResource;

/// Values in a staged part: 2 MiB is long enough for full speed on PCIe and on a network.
constexpr std::int64_t kStagedPart = std::int64_t{1} << 18;
/// Values in a direct part, which only has to keep MPI's byte count under 2^31.
constexpr std::int64_t kDirectPart = std::int64_t{1} << 27;

std::vector<Message> partsOf(const std::vector<Message>& messages, std::int64_t limit) {
  std::vector<Message> parts;
  for (const Message& message : messages) {
    for (std::int64_t done = 0; done < message.count; done += limit) {
      parts.push_back({message.peer, message.start + done, std::min(limit, message.count - done)});
    }
  }
  return parts;
}

std::size_t bytesOf(const Message& part) { return static_cast<std::size_t>(part.count) * sizeof(double); }

}  // namespace

HaloExchange::HaloExchange(const Domain& domain, const HaloShape& shape, HaloOptions options, Timers& timers)
    : domain_(domain),
      options_(options),
      timers_(timers),
      plan_(planHalo(domain.mesh, domain.split, domain.ranks.rank(), shape, options.self_messages)),
      ranks_(domain.ranks.duplicate()),
      departures_(domain.queue.runner(), {.high_priority = true}),
      arrivals_(domain.queue.runner(), {.high_priority = true}),
      local_(domain.queue, "fill walls", plan_.local, shape.components),
      pack_(departures_, "pack halo", plan_.pack, shape.components),
      unpack_(arrivals_, "unpack halo", plan_.unpack, shape.components),
      send_(departures_, plan_.send_count),
      receive_(arrivals_, plan_.receive_count),
      staged_send_(departures_, staged() ? plan_.send_count : 0, MemoryResource::Pinned),
      staged_receive_(arrivals_, staged() ? plan_.receive_count : 0, MemoryResource::Pinned),
      incoming_(partsOf(plan_.receives, staged() ? kStagedPart : kDirectPart)),
      receive_requests_(incoming_.size()),
      arrived_(incoming_.size()),
      field_ready_(domain.queue.runner()),
      walls_ready_(domain.queue.runner()),
      arrivals_done_(domain.queue.runner()) {
  for (const Message& part : partsOf(plan_.sends, staged() ? kStagedPart : kDirectPart)) {
    outgoing_.push_back({part, runtime::RunEvent(domain.queue.runner())});
  }
  send_requests_.resize(outgoing_.size());
  arrivals_.record(arrivals_done_);
}

void HaloExchange::start(const Field& field) {
  const auto timer = timers_.time(Phase::Packing);
  double* const values = field.component(0);
  if (outgoing_.empty()) return local_.run(values, values);

  domain_.queue.record(field_ready_);
  departures_.waitFor(field_ready_);
  pack_.run(values, send_.data());
  local_.run(values, values);
  domain_.queue.record(walls_ready_);
}

void HaloExchange::finish(const Field& field) {
  if (outgoing_.empty()) return;
  {
    const auto timer = timers_.time(Phase::Packing);
    postReceives();
    sendAsReady();
  }
  const auto timer = timers_.time(Phase::Waiting);
  while (forwardArrivals(true)) {
  }
  arrivals_.waitFor(walls_ready_);
  unpack_.run(receive_.data(), field.component(0));
  MPI_Waitall(static_cast<int>(send_requests_.size()), send_requests_.data(), MPI_STATUSES_IGNORE);
}

void HaloExchange::rejoin() {
  if (outgoing_.empty()) return;
  arrivals_.record(arrivals_done_);
  domain_.queue.waitFor(arrivals_done_);
}

void HaloExchange::fill(const Field& field) {
  start(field);
  finish(field);
  rejoin();
}

void HaloExchange::postReceives() {
  arrivals_done_.wait();  // MPI knows nothing of queues, and the last unpacking read these buffers
  double* const buffer = staged() ? staged_receive_.data() : receive_.data();
  for (std::size_t index = 0; index < incoming_.size(); ++index) {
    const Message& part = incoming_[index];
    MPI_Irecv(buffer + part.start, static_cast<int>(part.count), MPI_DOUBLE, part.peer, 0, ranks_.handle(),
              &receive_requests_[index]);
  }
}

void HaloExchange::sendAsReady() {
  for (const auto& [part, ready] : outgoing_) {
    if (staged())
      departures_.copy(staged_send_.data() + part.start, send_.data() + part.start, bytesOf(part));
    departures_.record(ready);
  }
  const double* const buffer = staged() ? staged_send_.data() : send_.data();
  for (std::size_t index = 0; index < outgoing_.size(); ++index) {
    const auto& [part, ready] = outgoing_[index];
    ready.wait();
    MPI_Isend(buffer + part.start, static_cast<int>(part.count), MPI_DOUBLE, part.peer, 0, ranks_.handle(),
              &send_requests_[index]);
    forwardArrivals(false);
  }
}

bool HaloExchange::forwardArrivals(bool block) {
  int count = 0;
  (block ? MPI_Waitsome : MPI_Testsome)(static_cast<int>(receive_requests_.size()), receive_requests_.data(),
                                        &count, arrived_.data(), MPI_STATUSES_IGNORE);
  if (count == MPI_UNDEFINED) return false;
  for (int index = 0; staged() && index < count; ++index) {
    const Message& part = incoming_[arrived_[index]];
    arrivals_.copy(receive_.data() + part.start, staged_receive_.data() + part.start, bytesOf(part));
  }
  return true;
}

}  // namespace brisant
