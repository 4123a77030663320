// An iteration of cg in one kernel: CgUpdate, and one plane behind it the QuadraticForm of the z that it
// makes. That needs the new z on a ring around the tile, and so the direction p on a second ring. Warps of
// their own work those out, and the tile's warps do nothing twice.
//
// Beside the two passes in tiles, it takes 19% off an iteration at 512^2 on an H100, and 5% at 4000^2 on an
// H200. At 384^3 on an H200, though, the two passes take 6% less.
#pragma once

#include <brisant/launch/prefetch.hpp>

#include "conduction/cg_passes.hpp"
#include "conduction/gpu/tile_sweep.hpp"

namespace brisant::conduction {

template <bool HasY>
struct FusedCg {
  static constexpr int kHalo = 2;
  static_assert(kHalo <= kGhostLayers);
  static constexpr int kCorners = 4;
  static constexpr int kThreads =
      TileShape::kCells + runtime::roundUp(TileShape(HasY).ringCells() + kCorners, runtime::kWarpSize);
  static constexpr int kPlane = TileShape::planeCells(kHalo);
  /// Of p and of z: one being written, one being read, and one that a slow warp may still be reading.
  static constexpr int kSlots = 3;
  static constexpr int kPrefetch = 2;  ///< Planes ahead.

  using Sum = runtime::Partial<ExactSum>;

  CgUpdate pass;
  Tiles tiles;
  runtime::LocalMemory<double, 2 * kSlots * kPlane> planes;

  /// The cells at one place in every plane.
  struct Column {
    CellIndex base;
    int place;
    CgUpdate::Loaded<double> next;  ///< On its way while the previous stage computes.
  };

  /// A stage of the pipeline: plane k arrives, plane k - 1 is updated, and plane k - 2 adds to z . (m + L) z.
  struct Stage {
    int k;
    int slot = 0;  ///< That it writes.
    int last_slot = 0;

    BRISANT_INLINE void advance() {
      ++k;
      last_slot = slot;
      slot = slot == kSlots - 1 ? 0 : slot + 1;
    }
  };

  /// Planes k - 2 and k - 1 of a column.
  struct Window {
    double p_below = 0;
    Sample<double> cell;
  };

  BRISANT_INLINE void operator()(const runtime::WorkGroup& group, Sum& r_dot_z, Sum& r_dot_r,
                                 Sum& z_dot_az) const {
    const Int3 corner = tiles.cornerOf(group);
    const int end = std::min(corner[2] + tiles.depth, pass.laplacian.size[2]);
    if (group.thread() < TileShape::kCells) {
      marchInside(group, corner, end, r_dot_z, r_dot_r, z_dot_az);
    } else {
      marchOnRings(group, corner, end);
    }
  }

  BRISANT_INLINE static TileShape shape() { return TileShape(HasY); }
  BRISANT_INLINE double* sharedP(int slot, const Column& column) const {
    return &planes.span()[slot * kPlane + column.place];
  }
  BRISANT_INLINE double* sharedZ(int slot, const Column& column) const {
    return sharedP(slot, column) + kSlots * kPlane;
  }

  /// A march calls it just after a barrier. Without one between them the compiler starts these loads before
  /// it uses the last ones, and then waits for both.
  BRISANT_INLINE void fetch(Column& column, int k) const {
    const auto plane = static_cast<CellIndex>(pass.laplacian.sourceOf(2, k, kHalo));
    column.next = pass.fetch<double>(column.base + plane * pass.laplacian.stride_z);
  }

  /// A stage waits for the slowest of its loads, which would take longer than its arithmetic if they went to
  /// memory.
  BRISANT_INLINE void prefetch(CellIndex at) const {
    runtime::prefetchLine(pass.last.z + at);
    runtime::prefetchLine(pass.last.p + at);
    runtime::prefetchLine(pass.mass.density + at);
    if (pass.temperature != nullptr) runtime::prefetchLine(pass.temperature + at);
  }

  BRISANT_INLINE Column startColumn(const Int3& corner, TilePoint point) const {
    const Laplacian& laplacian = pass.laplacian;
    const int i = laplacian.sourceOf(0, corner[0] + point.x, kHalo);
    const int j = laplacian.sourceOf(1, corner[1] + point.y, kHalo);
    Column column{laplacian.site(i, j, 0).at, shape().placeOf(point, kHalo), {}};
    fetch(column, corner[2] - kHalo);
    return column;
  }

  /// Takes a plane from the loads, and shares its p.
  BRISANT_INLINE Sample<double> arrive(const Column& column, const Stage& stage) const {
    const Sample<double> cell = pass.sample(column.next);
    *sharedP(stage.slot, column) = cell.value;
    return cell;
  }

  /// Makes and shares the new z of the window's cell.
  BRISANT_INLINE double update(const Column& column, const Stage& stage, const Window& window,
                               double p_above) const {
    const double outflow = outflowIn(pass.laplacian, sharedP(stage.last_slot, column), shape().pitch(kHalo),
                                     window.cell.value, {window.p_below, p_above});
    return *sharedZ(stage.slot, column) = pass.nextZ(window.cell, outflow);
  }

  BRISANT_INLINE void marchInside(const runtime::WorkGroup& group, const Int3& corner, int end, Sum& r_dot_z,
                                  Sum& r_dot_r, Sum& z_dot_az) const {
    const Laplacian& laplacian = pass.laplacian;
    const TilePoint point = shape().inside(group.thread());
    const bool in_block = corner[0] + point.x < laplacian.size[0] && corner[1] + point.y < laplacian.size[1];
    const unsigned own_planes = in_block ? end - corner[2] : 0;
    const auto isOwn = [&](int k) { return static_cast<unsigned>(k - corner[2]) < own_planes; };
    Column column = startColumn(corner, point);
    Window window;
    double z_below = 0;
    Sample<double> updated;
    for (Stage stage{corner[2] - kHalo}; stage.k < end + kHalo; stage.advance()) {
      const CellIndex at = column.base + static_cast<CellIndex>(stage.k) * laplacian.stride_z;
      const Sample<double> above = arrive(column, stage);
      if (isOwn(stage.k)) pass.step(at, above);
      group.barrier();
      if (stage.k + 1 < end + kHalo) fetch(column, stage.k + 1);
      if (isOwn(stage.k + kPrefetch)) prefetch(at + kPrefetch * laplacian.stride_z);

      const double z = stage.k < corner[2] ? 0 : update(column, stage, window, above.value);
      if (isOwn(stage.k - 1)) pass.storeZ(at - laplacian.stride_z, window.cell, z, r_dot_z, r_dot_r);
      if (isOwn(stage.k - 2)) {
        const double outflow = outflowIn(laplacian, sharedZ(stage.last_slot, column), shape().pitch(kHalo),
                                         updated.value, {z_below, z});
        QuadraticForm::finish(at, updated, outflow, z_dot_az);
      }
      z_below = updated.value;
      updated = {.value = z, .mass = window.cell.mass};
      window = {window.cell.value, above};
      group.rejoinWarp();  // for speed, as in TileMarch
    }
  }

  /// A thread takes a column of each ring. The tile's corners belong to the outer one.
  BRISANT_INLINE void marchOnRings(const runtime::WorkGroup& group, const Int3& corner, int end) const {
    const int index = group.thread() - TileShape::kCells;
    const int past_ring = index - shape().ringCells();
    const bool has_inner = past_ring < 0;
    const bool has_outer = past_ring < (HasY ? kCorners : 0);
    const int on_ring = has_inner ? index : 0;
    const TilePoint at_corner{index % 2 == 0 ? -1 : shape().width, past_ring < 2 ? -1 : shape().height};
    Column inner = startColumn(corner, shape().onRing(on_ring, 1));
    Column outer = startColumn(corner, has_outer && !has_inner ? at_corner : shape().onRing(on_ring, 2));
    Window window;
    for (Stage stage{corner[2] - kHalo}; stage.k < end + kHalo; stage.advance()) {
      const Sample<double> above = has_inner ? arrive(inner, stage) : Sample<double>{};
      if (has_outer) arrive(outer, stage);
      group.barrier();
      if (stage.k + 1 < end + kHalo) {
        fetch(inner, stage.k + 1);
        fetch(outer, stage.k + 1);
      }
      if (has_inner && stage.k > corner[2]) update(inner, stage, window, above.value);
      window = {window.cell.value, above};
    }
  }
};

using Products = runtime::Reduction<ExactSum, ExactSum, ExactSum>;

template <class Fused>
void launchFused(const CgUpdate& pass, Products& products) {
  constexpr int kResident = 2;
  constexpr int kOverheadPlanes = 10;  // four for the rings along z, and the rest for three exact sums
  runtime::RunCommand command(products.queue(), "cg iteration");
  const Tiles tiles(pass.laplacian, kResident * command.queue().runner().device().multiprocessors,
                    {kOverheadPlanes, Tiles::kMostDepth});
  const Fused fused{pass, tiles, decltype(Fused::planes)(command)};
  runtime::launch<runtime::LaunchBounds<Fused::kThreads, kResident>>(
      command, {tiles.count, Fused::kThreads},
      Reducing<Fused, ExactSum, ExactSum, ExactSum>{fused, products.attach(command, tiles.count)});
}

/// Reduces r . z, r . r and z . (m + L) z. The search's halo must be two cells deep, with edges, and the
/// density's one. Does not block on a GPU.
inline void iterateFused(const CgUpdate& pass, Products& products) {
  if (pass.laplacian.hasY()) return launchFused<FusedCg<true>>(pass, products);
  launchFused<FusedCg<false>>(pass, products);
}

}  // namespace brisant::conduction
