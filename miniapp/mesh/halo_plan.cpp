#include "mesh/halo_plan.hpp"

#include <algorithm>
#include <set>

namespace brisant {
namespace {

/// Cells along one axis whose sources are evenly spaced: they lie inside the mesh, or past one end of it.
struct SourceRun {
  int first = 0;
  int count = 0;
  int source = 0;  ///< Of the first.
  int step = 1;    ///< From its source to that of the next.
  bool mirrored = false;
  bool wraps = false;  ///< Through a periodic boundary.
};

/// A box of the receiver's cells that copy the sender's.
struct Route {
  Transfer transfer;
  bool wraps;
  bool is_needed_locally;  ///< If the sender is the receiver, and there is no message.
};

class HaloPlanner {
 public:
  HaloPlanner(const Mesh& mesh, const Partition& from, const Partition& to, const HaloShape& shape,
              const WantedBoxes& wanted)
      : mesh_(mesh), from_(from), to_(to), shape_(shape), wanted_(wanted), in_place_(from.cuts == to.cuts) {}

  /// Both ends of a message list its routes in one order, so they agree on what it holds.
  HaloPlan plan(int rank, const std::set<int>& peers, bool self_messages) const {
    HaloPlan plan;
    plan.components = shape_.components;
    plan.precision = shape_.precision;
    const std::vector<Box> mine = wanted_(rank);
    std::int64_t sent = 0;
    std::int64_t received = 0;
    for (const int peer : peers) {
      const auto isMessage = [&](const Route& route) {
        return peer != rank || (self_messages && route.wraps);
      };
      const std::int64_t send_start = sent;
      for (Route& route : routes(rank, peer, wanted_(peer))) {
        if (isMessage(route)) {
          route.transfer.to = packed(route.transfer.size, sent);
          plan.pack.push_back(route.transfer);
        } else if (route.is_needed_locally) {
          plan.local.push_back(route.transfer);
        }
      }
      if (sent > send_start) plan.traffic.sends.push_back(closeMessage(peer, send_start, sent));

      const std::int64_t receive_start = received;
      for (const Route& route : routes(peer, rank, mine)) {
        const Transfer& copy = route.transfer;
        if (isMessage(route)) plan.unpack.push_back({copy.size, packed(copy.size, received), copy.to, 0});
      }
      if (received > receive_start)
        plan.traffic.receives.push_back(closeMessage(peer, receive_start, received));
    }
    return plan;
  }

 private:
  /// The values from `start` to the end of a buffer. Transports carry doubles, so floats travel in pairs.
  runtime::Message closeMessage(int peer, std::int64_t start, std::int64_t& buffer_count) const {
    const std::int64_t in_double = bytesOf(Precision::Double) / bytesOf(shape_.precision);
    buffer_count = runtime::roundUp(buffer_count, in_double);
    return {peer, start / in_double, (buffer_count - start) / in_double};
  }

  /// A box that lies densely at the end of a message buffer.
  StridedBox packed(const Int3& size, std::int64_t& buffer_count) const {
    const StridedBox box{buffer_count, {1, size[0], std::int64_t{size[0]} * size[1]}, product(size)};
    buffer_count += shape_.components * product(size);
    return box;
  }

  /// The wanted cells whose sources are held.
  std::vector<SourceRun> runsAlong(int axis, const Box& wanted, const Box& held) const {
    std::vector<SourceRun> runs;
    if (const Box both = overlap(wanted, held); both.size[axis] > 0)
      runs.push_back({both.first[axis], both.size[axis], both.first[axis]});
    const int cells = from_.cuts[axis].back();
    for (int side = 0; side < 2; ++side) {
      const RowEnd end(cells, side);
      const Boundary boundary = mesh_.boundaries[axis][side];
      const GhostSources sources = end.behind(boundary);
      SourceRun run{0, 0, 0, sources.step * end.outward, sources.mirrored, boundary == Boundary::Periodic};
      const int first = side == 0 ? wanted.first[axis] : std::max(wanted.first[axis], cells);
      const int stop = side == 0 ? std::min(wanted.end(axis), 0) : wanted.end(axis);
      for (int cell = first; cell < stop; ++cell) {
        const int source = sources.at((cell - end.edge) * end.outward - 1);
        if (source < held.first[axis] || source >= held.end(axis) || run.count++ > 0) continue;
        run.first = cell;
        run.source = source;
      }
      if (run.count > 0) runs.push_back(run);
    }
    return runs;
  }

  std::vector<Route> routes(int sender, int receiver, const std::vector<Box>& boxes) const {
    const Box held = from_.of(sender);
    const Box block = to_.of(receiver);
    std::vector<Route> all;
    for (const Box& box : boxes) {
      for (const SourceRun& z : runsAlong(2, box, held)) {
        for (const SourceRun& y : runsAlong(1, box, held)) {
          for (const SourceRun& x : runsAlong(0, box, held)) all.push_back(route(held, block, {x, y, z}));
        }
      }
    }
    return all;
  }

  Route route(const Box& held, const Box& block, const std::array<SourceRun, 3>& runs) const {
    const Layout from(mesh_, held.size);
    const Layout to(mesh_, block.size);
    Transfer copy{{},
                  {from.origin, from.strides, from.component_stride},
                  {to.origin, to.strides, to.component_stride},
                  0};
    bool wraps = false;
    bool is_read = true;
    for (int axis = 0; axis < 3; ++axis) {
      const SourceRun& run = runs[axis];
      copy.size[axis] = run.count;
      copy.from.start += (run.source - held.first[axis]) * from.strides[axis];
      copy.from.strides[axis] *= run.step;
      copy.to.start += (run.first - block.first[axis]) * to.strides[axis];
      if (run.mirrored && shape_.vector_at) copy.negated |= 1U << (*shape_.vector_at + axis);
      wraps = wraps || run.wraps;
      if (shape_.follows_ends[axis] && run.first != run.source) is_read = false;
    }
    const bool onto_itself = in_place_ && copy.from.start == copy.to.start;
    return {copy, wraps, is_read && !onto_itself};
  }

  const Mesh& mesh_;
  const Partition& from_;
  const Partition& to_;
  HaloShape shape_;
  const WantedBoxes& wanted_;
  bool in_place_;
};

/// The 27 steps from a place in a grid to itself and to its neighbours.
constexpr Box kNeighbourhood{{-1, -1, -1}, {3, 3, 3}};

std::vector<Box> ghostBoxes(const Mesh& mesh, const Box& block, const HaloShape& shape) {
  std::vector<Box> boxes;
  for (std::int64_t place = 0; place < kNeighbourhood.cells(); ++place) {
    const Int3 direction = kNeighbourhood.cellAt(place);
    const auto axes = 3 - std::ranges::count(direction, 0);
    Box box = block;
    for (int axis = 0; axis < 3; ++axis) {
      if (direction[axis] == 0) continue;
      box.first[axis] = direction[axis] < 0 ? block.first[axis] - shape.depth : block.end(axis);
      box.size[axis] = mesh.active(axis) ? shape.depth : 0;
    }
    if (box.cells() > 0 && (axes == 1 || (axes > 1 && shape.edges))) boxes.push_back(box);
  }
  return boxes;
}

/// With the rank itself. No block is thinner than a halo, so no other rank has a part in it.
std::set<int> neighbourRanks(const Split& split, int rank) {
  std::set<int> ranks;
  for (std::int64_t place = 0; place < kNeighbourhood.cells(); ++place) {
    Int3 position = split.positionOf(rank);
    for (int axis = 0; axis < 3; ++axis) {
      const int count = split.ranks[axis];
      position[axis] = (position[axis] + kNeighbourhood.cellAt(place)[axis] + count) % count;
    }
    ranks.insert(split.rankAt(position));
  }
  return ranks;
}

/// Widens a transfer into the ghost cells past either end of x to whole sectors, if the rows have the room.
void padToSectors(const Layout& layout, Precision precision, Transfer& copy) {
  const auto sector = static_cast<int>(32 / bytesOf(precision));
  const std::int64_t pitch = layout.strides[1];
  if (pitch % sector != 0 || pitch < runtime::roundUp(layout.size[0] + kGhostLayers, sector) + sector) return;
  const int first = layout.cellAt(copy.to.start)[0];
  const int end = first + copy.size[0];
  copy.padding = {first < 0 ? sector + first : 0,
                  end > layout.size[0] ? runtime::roundUp(end, sector) - end : 0};
}

}  // namespace

HaloPlan planHalo(const Mesh& mesh, const Split& split, int rank, const HaloShape& shape,
                  bool self_messages) {
  const Partition blocks = Partition::even(mesh, split);
  const WantedBoxes ghosts = [&](int receiver) { return ghostBoxes(mesh, blocks.of(receiver), shape); };
  HaloPlan plan =
      HaloPlanner(mesh, blocks, blocks, shape, ghosts).plan(rank, neighbourRanks(split, rank), self_messages);

  const Box block = blocks.of(rank);
  for (std::vector<Transfer>* list : {&plan.local, &plan.unpack}) {
    for (Transfer& copy : *list) padToSectors(Layout(mesh, block.size), shape.precision, copy);
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      const Boundary boundary = mesh.boundaries[axis][side];
      const bool wraps_by_message =
          boundary == Boundary::Periodic && mesh.active(axis) && (split.ranks[axis] > 1 || self_messages);
      const RowEnd end(block.size[axis], side);
      plan.remote[axis][side] = !mesh.touches(block, axis, side) || wraps_by_message;
      plan.ends[axis][side] = plan.remote[axis][side] ? end.ghosts() : end.behind(boundary);
    }
  }
  return plan;
}

HaloPlan planBoxes(const Mesh& mesh, const Partition& from, const Partition& to, int rank,
                   const WantedBoxes& wanted, bool self_messages) {
  std::set<int> everyone;
  for (int peer = 0; peer < product(from.split.ranks); ++peer) everyone.insert(everyone.end(), peer);
  return HaloPlanner(mesh, from, to, {.components = 1, .depth = kGhostLayers, .edges = true}, wanted)
      .plan(rank, everyone, self_messages);
}

}  // namespace brisant
