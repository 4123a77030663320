#pragma once

#include <brisant/launch/work_group.hpp>

#include "mesh/mesh.hpp"

namespace brisant {

/// The cells that one work group updates, in the sweep's frame: a few patches of a plane, over a run of
/// planes.
///
/// The patches lie side by side along the warps, each between the cells that its stencil reads. So lanes that
/// the end of one row of the block leaves over go to the start of another.
struct Tile {
  struct Patch {
    int x, y;
    int width, height;
  };

  /// Sixteen warps on a multiprocessor give a thread 128 registers, about the fewest that the step can do
  /// with.
  static constexpr int kMostWarps = 16;
  static constexpr int kMostPatches = 4;
  static constexpr int kMargins = 2 * kGhostLayers;
  /// For the patches and their margins: a warp's lanes, and a cell on either side that is only read.
  static constexpr int kPlaces = runtime::kWarpSize + 2;
  /// What starting and ending a tile costs, in planes: it waits for memory, reconstructs a plane below and
  /// one above, and joins the reduction.
  static constexpr int kPlanesLost = 3;

  Patch patches[kMostPatches]{};  ///< Unused ones come last, and have no width.
  int first_plane = 0;
  int planes = 0;

  /// A column of the block, or of the cells around it.
  struct Column {
    int x, y;
    bool owned;
  };

  /// Lane -1 and lane 32 are the places beside the warp. Row 0 is the patches' first.
  BRISANT_INLINE Column columnAt(int lane, int row) const {
    Patch patch = patches[0];
    int along = lane + 1 - kGhostLayers;
    BRISANT_UNROLL
    for (int next = 1; next < kMostPatches; ++next) {
      const Patch candidate = patches[next];
      if (candidate.width == 0 || along < patch.width + kGhostLayers) continue;
      along -= patch.width + kMargins;
      patch = candidate;
    }
    // Lanes left over read any cells that differ: a fetch is slow if many lanes name the same one.
    const int spare = along - patch.width - kGhostLayers;
    return {spare < 0 ? patch.x + along : spare, patch.y + row,
            along >= 0 && along < patch.width && row >= 0 && row < patch.height};
  }

  BRISANT_INLINE int height() const {
    int tallest = 0;
    BRISANT_UNROLL
    for (const Patch& patch : patches) tallest = patch.height > tallest ? patch.height : tallest;
    return tallest;
  }

  std::vector<Box> boxes() const {
    std::vector<Box> all;
    for (const Patch& patch : patches) {
      if (patch.width > 0)
        all.push_back({{patch.x, patch.y, first_plane}, {patch.width, patch.height, planes}});
    }
    return all;
  }
};

}  // namespace brisant
