// Cutting a block into the tiles that work groups or threads take. Boxes are in the sweep's frame.
#pragma once

#include <vector>

#include "mesh/box.hpp"

namespace brisant {

/// Tiles of at most `width` x `height` cells across, cut along z so that `workers` equal workers that
/// take them in turn finish soonest.
std::vector<Box> tile(const Box& box, int width, int height, int workers);

/// By axis and side, whether the ghost cells there arrive late.
using LateFaces = std::array<std::array<bool, 2>, 3>;

struct OverlappedTiles {
  std::vector<Box> inner;  ///< These read no late ghost cell.
  std::vector<Box> outer;
};

OverlappedTiles tileForOverlap(const Int3& size, int width, int height, int workers, const LateFaces& late);

}  // namespace brisant
