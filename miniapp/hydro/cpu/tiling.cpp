#include "hydro/cpu/tiling.hpp"

#include <algorithm>
#include <limits>

namespace brisant {
namespace {

using runtime::divideUp;

/// What starting and ending a tile costs, in planes: it reconstructs one below and one above.
constexpr double kPlanesLostPerTile = 2.5;
/// Longer tiles save nothing more.
constexpr int kMostPlanes = 192;

int bestLayerCount(std::int64_t columns, int planes, int workers) {
  const int fewest = divideUp(planes, kMostPlanes);
  int best = fewest;
  double least = std::numeric_limits<double>::infinity();
  for (int layers = fewest; layers <= std::min(planes, fewest + 4 * workers); ++layers) {
    const auto rounds = static_cast<double>(divideUp<std::int64_t>(columns * layers, workers));
    const double time = rounds * (divideUp(planes, layers) + kPlanesLostPerTile);
    if (time < least) {
      least = time;
      best = layers;
    }
  }
  return best;
}

}  // namespace

std::vector<Box> tile(const Box& box, int width, int height, int workers) {
  const int across = divideUp(box.size[0], width);
  const int up = divideUp(box.size[1], height);
  return cut(box, {across, up, bestLayerCount(std::int64_t{across} * up, box.size[2], workers)});
}

}  // namespace brisant
