// Cutting a block into the tiles that CPU threads take. Boxes are in the sweep's frame.
#pragma once

#include <vector>

#include "mesh/box.hpp"

namespace brisant {

/// Tiles of at most `width` x `height` cells across, cut along z so that `workers` equal workers that
/// take them in turn finish soonest.
std::vector<Box> tile(const Box& box, int width, int height, int workers);

}  // namespace brisant
