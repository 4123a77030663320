// What a work group of the GPU's step keeps in local memory.
#pragma once

#include <brisant/launch/split_barrier.hpp>

#include "hydro/gpu/tile.hpp"
#include "state/state.hpp"

namespace brisant {

/// Variables in local memory, one array each, so that a warp's accesses meet no bank twice.
template <class Values, int Count>
struct LocalArray {
  double values[kVariables][Count];

  BRISANT_INLINE Values load(int at) const { return Values::gather(values, at); }
  BRISANT_INLINE void store(int at, const Values& source) { source.scatter(values, at); }
  BRISANT_INLINE void fetch(const runtime::WorkGroup& group, int at, const StateView& state, CellIndex cell) {
    BRISANT_UNROLL
    for (int v = 0; v < kVariables; ++v) group.fetch(values[v][at], state.arrays[v][cell]);
  }
};

/// For up to Rows warps. One row means that the y axis is switched off.
template <int Rows>
struct TileMemory {
  static constexpr bool kHasY = Rows > 1;
  static constexpr int kThreads = Rows * runtime::kWarpSize;
  /// The rows of cells that they own: all but the rim's.
  static constexpr int kHeight = kHasY ? Rows - 2 : 1;
  /// A plane of primitives holds the threads' cells and the ring.
  static constexpr int kPlaneCells = Tile::kPlaces * (kHasY ? Rows + 2 : 1);

  BRISANT_HOST_DEVICE static constexpr int warpsFor(int height) { return Rows - kHeight + height; }

  /// Where the cell of a lane and a warp lies in a plane of primitives.
  BRISANT_HOST_DEVICE static constexpr int placeOf(int lane, int warp) {
    return (kHasY ? warp + 1 : 0) * Tile::kPlaces + lane + 1;
  }

  LocalArray<Conserved<double>, 3 * kThreads> fetched;    ///< Planes z to z + 2, in rotation.
  LocalArray<Primitive<double>, 2 * kPlaneCells> planes;  ///< Planes z and z + 1, likewise.
  /// A thread leaves its cell's upper y face here, and the thread above puts the flux in its place.
  double y_faces[kVariables][kHasY ? kThreads : 1];
  runtime::SplitBarrier faces_left;
  runtime::SplitBarrier fluxes_left;
  /// Read from here, it is known to be the same in every lane, and takes none of their registers.
  double dt;
  int warps;  ///< That the tile needs. Any others stay idle.

  /// By one thread, before a barrier.
  BRISANT_INLINE void prepare(const Tile& tile, double step_length) {
    dt = step_length;
    warps = warpsFor(tile.height());
    faces_left.prepare(warps * runtime::kWarpSize);
    fluxes_left.prepare(warps * runtime::kWarpSize);
  }
};

}  // namespace brisant
