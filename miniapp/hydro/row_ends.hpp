#pragma once

#include "hydro/sweep_frame.hpp"
#include "mesh/halo_plan.hpp"

namespace brisant {

/// Where the tiled kernel finds the cells past either end of a row. Filling those ghost cells would
/// use just two values of each cache line that it moved, and cost a GPU a twentieth of the step. So the
/// kernel reads the cells that they would copy, and ghost cells only where a message brings them.
class RowEnds {
 public:
  struct Source {
    int index;
    bool mirrored;  ///< Its momentum along the row must change sign.
  };

  RowEnds(const Mesh& mesh, const SweepFrame& frame, const HaloPlan& halo) : cells_(frame.size[0]) {
    const int axis = frame.mesh_axes[0];
    const int last = cells_ - 1;
    before_ = endAt(0, last, -1, mesh.walls[axis][0], halo.remote[axis][0]);
    past_ = endAt(last, 0, +1, mesh.walls[axis][1], halo.remote[axis][1]);
  }

  /// Needs i >= -2. Anything past the second ghost cell stands for that one.
  BRISANT_INLINE Source sourceOf(int i) const {
    if (i < 0) return {before_.nearest + (i < -1 ? before_.step : 0), before_.mirrored};
    if (i >= cells_) return {past_.nearest + (i > cells_ ? past_.step : 0), past_.mirrored};
    return {i, false};
  }

 private:
  struct End {
    int nearest;  // the source of the first cell outside
    int step;     // from there to the source of the second
    bool mirrored;
  };

  static End endAt(int edge, int far_edge, int outward, Wall wall, bool remote) {
    if (remote) return {edge + outward, outward, false};
    if (wall == Wall::Periodic) return {far_edge, outward, false};
    return wall == Wall::Reflecting ? End{edge, -outward, true} : End{edge, 0, false};
  }

  int cells_;
  End before_{};
  End past_{};
};

}  // namespace brisant
