// NCCL's few calls are declared here, so that a build needs neither its header nor its library.
#include <brisant/backend/shared_library.hpp>
#include <brisant/comm/transports.hpp>
#include <brisant/core/activity.hpp>
#include <exception>

namespace brisant::runtime::detail {
namespace {

struct NcclId {
  char bytes[128];
};

struct Nccl {
  static constexpr int kDouble = 8;
  using Transfer = int(void* values, std::size_t count, int type, int peer, void* communicator, void* stream);

  SharedLibrary library{"libnccl.so.2"};
  int (*makeId)(NcclId*) = library.function<int(NcclId*)>("ncclGetUniqueId");
  int (*join)(void**, int, NcclId, int) = library.function<int(void**, int, NcclId, int)>("ncclCommInitRank");
  int (*leave)(void*) = library.function<int(void*)>("ncclCommDestroy");
  int (*groupStart)() = library.function<int()>("ncclGroupStart");
  int (*groupEnd)() = library.function<int()>("ncclGroupEnd");
  Transfer* send = library.function<Transfer>("ncclSend");
  Transfer* receive = library.function<Transfer>("ncclRecv");
  const char* (*describe)(int) = library.function<const char*(int)>("ncclGetErrorString");

  void check(int status, const char* action) const {
    if (status != 0) throw TransportError(std::string("NCCL failed to ") + action + ": " + describe(status));
  }
};

const Nccl& nccl() {
  static const Nccl calls;
  return calls;
}

class NcclExchange final : public Exchange {
 public:
  NcclExchange(void* communicator, const RunQueue& queue, const Traffic& traffic)
      : Exchange(queue, traffic), communicator_(communicator), traffic_(traffic) {}

  void start() override {
    const Activity waiting(Doing::Waiting);  // the first exchange with a peer connects to it
    nccl().check(nccl().groupStart(), "start an exchange");
    post(nccl().send, outbox(), traffic_.sends);
    post(nccl().receive, inbox(), traffic_.receives);
    nccl().check(nccl().groupEnd(), "exchange messages");  // it reports what the posts failed with
  }

  void finish() override {}

 private:
  void post(Nccl::Transfer* transfer, Span<double> box, const std::vector<Message>& messages) const {
    for (const auto& [peer, start, count] : messages)
      transfer(box.data() + start, static_cast<std::size_t>(count), Nccl::kDouble, peer, communicator_,
               queue().stream()->native());
  }

  void* communicator_;
  Traffic traffic_;
};

class NcclTransport final : public Transport {
 public:
  NcclTransport(const Communicator& ranks, Runner& runner) {
    const Activity waiting(Doing::Waiting);
    NcclId id{};
    int status = ranks.isRoot() ? nccl().makeId(&id) : 0;
    MPI_Bcast(&status, 1, MPI_INT, 0, ranks.handle());
    nccl().check(status, "start");
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, ranks.handle());
    runner.driver().select();
    nccl().check(nccl().join(&communicator_, ranks.size(), id, ranks.rank()),
                 "join the ranks, each of which needs a GPU of its own");
  }

  /// While an exception unwinds, the other ranks may never come; the process is about to end.
  ~NcclTransport() override {
    const Activity waiting(Doing::Waiting);
    if (std::uncaught_exceptions() == 0) nccl().leave(communicator_);
  }
  NcclTransport(const NcclTransport&) = delete;
  NcclTransport& operator=(const NcclTransport&) = delete;

  TransportKind kind() const override { return TransportKind::Nccl; }
  std::unique_ptr<Exchange> plan(const RunQueue& queue, const Traffic& traffic) override {
    return std::make_unique<NcclExchange>(communicator_, queue, traffic);
  }

 private:
  void* communicator_ = nullptr;
};

}  // namespace

std::string whyNoNccl() {
  try {
    nccl();
    return {};
  } catch (const Error& error) {
    return std::string("NCCL cannot be loaded (") + error.what() + ")";
  }
}

std::unique_ptr<Transport> makeNcclTransport(const Communicator& ranks, Runner& runner) {
  return std::make_unique<NcclTransport>(ranks, runner);
}

}  // namespace brisant::runtime::detail
