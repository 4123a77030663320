#pragma once

#include <functional>
#include <optional>

#include "mesh/mesh.hpp"

namespace brisant {

/// How the mesh is dealt out: a grid of ranks, x fastest, with blocks that differ by at most a cell.
struct Split {
  Int3 ranks{1, 1, 1};

  Int3 positionOf(int rank) const {
    return {rank % ranks[0], rank / ranks[0] % ranks[1], rank / ranks[0] / ranks[1]};
  }
  int rankAt(const Int3& position) const {
    return (position[2] * ranks[1] + position[1]) * ranks[0] + position[0];
  }
  Box blockOf(const Mesh& mesh, int rank) const { return partOf(mesh.box(), ranks, positionOf(rank)); }
  Int3 largestBlock(const Mesh& mesh) const;

  /// The first axis on which a block would be too thin to fill its neighbour's ghost layers.
  std::optional<int> starvedAxis(const Mesh& mesh) const;
};

/// The cells on the faces between ranks.
double surfaceOf(const Mesh& mesh, const Split& split);

/// The split that costs least, or nothing if every split starves an axis.
std::optional<Split> cheapestSplit(const Mesh& mesh, int ranks,
                                   const std::function<double(const Split&)>& cost);
std::optional<Split> leastSurfaceSplit(const Mesh& mesh, int ranks);

}  // namespace brisant
