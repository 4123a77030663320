// The GPU's step: one kernel reconstructs, solves, updates and reduces the next time step.
//
// A work group owns a column of cells and marches up it along z, a plane at a time. A warp is a row
// of the plane, with a thread for each cell. The outermost threads (the rim) only reconstruct, so
// that the cells inside have both sides of every face; the ring of cells past the rim is only read.
//
//     neighbours in x   slopes through local memory, faces and fluxes by shuffle
//     neighbours in y   through local memory, which costs two barriers a plane
//     neighbours in z   the thread's own registers
//
// Global memory is read once, a plane ahead, straight into local memory.
#pragma once

#include <brisant/launch/loops.hpp>

#include "hydro/reconstruction.hpp"
#include "hydro/riemann.hpp"
#include "hydro/survey.hpp"

namespace brisant {

/// A tile of Rows warps. One row means that the y axis is switched off.
template <int Rows>
struct TileShape {
  static constexpr bool kHasY = Rows > 1;
  static constexpr int kLanes = runtime::kWarpSize;
  static constexpr int kThreads = Rows * kLanes;
  static constexpr int kOwnedLanes = kLanes - 2;
  static constexpr int kOwnedRows = kHasY ? Rows - 2 : 1;
  /// A plane of primitives holds the threads' cells and the ring.
  static constexpr int kPitch = kLanes + 2;
  static constexpr int kPlaneCells = kPitch * (kHasY ? Rows + 2 : 1);
  static constexpr int kRingCells = kHasY ? 2 * kLanes + 2 * Rows : 2;

  /// Where the cell at a lane and row lies in a plane of primitives.
  BRISANT_HOST_DEVICE static constexpr int planeIndex(int lane, int row) {
    return (kHasY ? row + 1 : 0) * kPitch + lane + 1;
  }
};

/// Variables in local memory, one array each, so that a warp's accesses meet no bank twice.
template <class Values, int Count>
struct LocalArray {
  double values[kVariables][Count];

  BRISANT_INLINE Values load(int at) const {
    return {{values[0][at], values[1][at], values[2][at], values[3][at], values[4][at]}};
  }
  BRISANT_INLINE void store(int at, const Values& source) {
    BRISANT_UNROLL
    for (int v = 0; v < kVariables; ++v) values[v][at] = source[v];
  }
  BRISANT_INLINE void fetch(const runtime::WorkGroup& group, int at, const StateView& state, CellIndex cell) {
    BRISANT_UNROLL
    for (int v = 0; v < kVariables; ++v) group.fetch(values[v][at], state.arrays[v][cell]);
  }
};

template <int Rows>
struct TileMemory {
  using Shape = TileShape<Rows>;
  static constexpr int kYFaces = Shape::kHasY ? Shape::kThreads : 1;

  LocalArray<Conserved<double>, Shape::kThreads> fetched[3];  ///< Planes z to z + 2, in rotation.
  LocalArray<Conserved<double>, Shape::kRingCells> fetched_ring;
  LocalArray<Primitive<double>, Shape::kPlaneCells> plane;
  LocalArray<Primitive<double>, kYFaces> upper_y_faces;
  LocalArray<Conserved<double>, kYFaces> lower_y_fluxes;
  CellIndex ring_column[Shape::kRingCells];  ///< Each ring cell's index in plane 0 of the block...
  int ring_place[Shape::kRingCells];         ///< ...and in `plane`.
};

/// One thread's march up its column.
template <int Rows>
class ColumnMarch {
  using Shape = TileShape<Rows>;
  static constexpr bool kHasY = Shape::kHasY;

 public:
  BRISANT_INLINE ColumnMarch(const runtime::WorkGroup& group, const Step& step, const Box& tile,
                             TileMemory<Rows>& memory)
      : group_(group), step_(step), memory_(memory), first_plane_(tile.first[2]), end_plane_(tile.end(2)) {
    const int lane = group.lane();
    const int row = kHasY ? group.warp() : 0;
    place_ = Shape::planeIndex(lane, row);
    column_ = columnAt(tile, lane, row);
    inner_row_ = !kHasY || (row > 0 && row < Rows - 1);
    owns_cell_ = inner_row_ && lane > 0 && lane <= tile.size[0] && row <= tile.size[1];
    if (row == 0) locateRing(tile);
  }

  BRISANT_INLINE Survey run() {
    enterColumn();
    for (int z = first_plane_ - 1;; ++z) {
      group_.barrier();
      const Reconstruction<double> cell = reconstruct();
      Conserved<double> x_inflow{};
      if (inner_row_) {
        completePlaneBelow(cell, z);
        x_inflow = sweepX(cell);
      }
      if (z == end_plane_) return survey_;
      group_.barrier();
      if constexpr (kHasY) sweepY(cell);
      climb(x_inflow, z);
    }
  }

 private:
  /// Threads past the block's ghost cells repeat the last one, and store nothing.
  BRISANT_INLINE CellIndex columnAt(const Box& tile, int lane, int row) const {
    const Int3& size = step_.frame.size;
    const int i = tile.first[0] + lane - 1;
    const int j = tile.first[1] + row - 1;
    return step_.frame.index(i <= size[0] ? i : size[0] + 1, j <= size[1] ? j : size[1] + 1, 0);
  }

  BRISANT_INLINE CellIndex planeOffset(int z) const {
    return static_cast<CellIndex>(z) * step_.frame.stride_z;
  }

  /// The first warp solves no y face, so it has time to look after the ring.
  BRISANT_INLINE bool tendsRing() const { return !kHasY || group_.warp() == 0; }

  BRISANT_INLINE void locateRing(const Box& tile) {
    for (int cell = group_.lane(); cell < Shape::kRingCells; cell += Shape::kLanes) {
      const bool beside = cell < 2 * Rows;
      const bool upper = beside ? cell >= Rows : cell - 2 * Rows >= Shape::kLanes;
      const int lane = beside ? (upper ? Shape::kLanes : -1) : (cell - 2 * Rows) % Shape::kLanes;
      const int row = beside ? cell % Rows : (upper ? Rows : -1);
      memory_.ring_column[cell] = columnAt(tile, lane, row);
      memory_.ring_place[cell] = Shape::planeIndex(lane, row);
    }
  }

  BRISANT_INLINE void fetchRing(int z) {
    BRISANT_UNROLL
    for (int first = 0; first < Shape::kRingCells; first += Shape::kLanes) {
      const int cell = first + group_.lane();
      if (cell >= Shape::kRingCells) break;
      memory_.fetched_ring.fetch(group_, cell, step_.in, memory_.ring_column[cell] + planeOffset(z));
    }
  }

  BRISANT_INLINE void publishRing() {
    BRISANT_UNROLL
    for (int first = 0; first < Shape::kRingCells; first += Shape::kLanes) {
      const int cell = first + group_.lane();
      if (cell >= Shape::kRingCells) break;
      memory_.plane.store(memory_.ring_place[cell],
                          toPrimitive(memory_.fetched_ring.load(cell), step_.frame.gas).q);
    }
  }

  /// Sets up the march at the plane below the tile, whose upper z faces the first plane needs.
  BRISANT_INLINE void enterColumn() {
    const int z = first_plane_ - 1;
    const int thread = group_.thread();
    const IdealGas& gas = step_.frame.gas;
    if (tendsRing()) fetchRing(z);
    memory_.fetched[1].fetch(group_, thread, step_.in, column_ + planeOffset(z + 1));
    memory_.fetched[2].fetch(group_, thread, step_.in, column_ + planeOffset(z + 2));
    const Conserved<double> below = step_.in.load(column_ + planeOffset(z - 1));
    const Conserved<double> here = step_.in.load(column_ + planeOffset(z));
    memory_.fetched[0].store(thread, here);
    group_.awaitFetches();

    next_ = toPrimitive(here, gas);
    enterPlane(toPrimitive(below, gas).q, memory_.fetched[1].load(thread), z);
    upper_z_face_ = next_.q;  // any valid state will do: the first flux is not used
  }

  /// Makes plane z the current one, given the primitives below it and the values above it.
  BRISANT_INLINE void enterPlane(const Primitive<double>& below, const Conserved<double>& above, int z) {
    const Primitive<double> q = next_.q;
    specific_volume_ = next_.specific_volume;
    memory_.plane.store(place_, q);
    next_ = toPrimitive(above, step_.frame.gas);
    z_slopes_ = halfSlopes(below, q, next_.q);
    if (tendsRing()) {
      publishRing();
      if (z < end_plane_) fetchRing(z + 1);
    }
  }

  BRISANT_INLINE Reconstruction<double> reconstruct() const {
    const auto& plane = memory_.plane;
    const Primitive<double> q = plane.load(place_);
    Reconstruction<double> cell{};
    cell.x = halfSlopes(plane.load(place_ - 1), q, plane.load(place_ + 1));
    if constexpr (kHasY)
      cell.y = halfSlopes(plane.load(place_ - Shape::kPitch), q, plane.load(place_ + Shape::kPitch));
    cell.z = z_slopes_;
    predict<kHasY>(cell, q, specific_volume_, step_.courant, step_.frame.gas);
    if constexpr (kHasY) memory_.upper_y_faces.store(group_.thread(), cell.center + cell.y);
    return cell;
  }

  /// The z face under plane z is the last that the cell below it was waiting for.
  BRISANT_INLINE void completePlaneBelow(const Reconstruction<double>& cell, int z) {
    const Conserved<double> z_flux = hllcFlux<2>(upper_z_face_, cell.center - cell.z, step_.frame.gas);
    upper_z_face_ = cell.center + cell.z;
    if (owns_cell_ && z > first_plane_) {
      Conserved<double> u = pending_;
      if constexpr (kHasY) {
        const auto& y_fluxes = memory_.lower_y_fluxes;
        u = applyFluxes(u, step_.courant.y,
                        y_fluxes.load(group_.thread()) - y_fluxes.load(group_.thread() + Shape::kLanes));
      }
      u = applyFluxes(u, step_.courant.z, lower_z_flux_ - z_flux);
      const CellIndex at = column_ + planeOffset(z - 1);
      settle(u, StoredCell{step_.in, at}, step_.frame.gas, step_.frame.signal_rate, survey_);
      step_.out.store(at, u);
    }
    lower_z_flux_ = z_flux;
  }

  BRISANT_INLINE Conserved<double> sweepX(const Reconstruction<double>& cell) const {
    const Primitive<double> left = group_.shuffleUp(cell.center + cell.x, 1);
    const Conserved<double> flux = hllcFlux<0>(left, cell.center - cell.x, step_.frame.gas);
    return flux - group_.shuffleDown(flux, 1);
  }

  BRISANT_INLINE void sweepY(const Reconstruction<double>& cell) {
    if (group_.warp() == 0) return;
    const Primitive<double> left = memory_.upper_y_faces.load(group_.thread() - Shape::kLanes);
    memory_.lower_y_fluxes.store(group_.thread(), hllcFlux<1>(left, cell.center - cell.y, step_.frame.gas));
  }

  /// Starts the update of plane z, and moves up to the next.
  BRISANT_INLINE void climb(const Conserved<double>& x_inflow, int z) {
    const int thread = group_.thread();
    auto& current = memory_.fetched[slot_];
    group_.awaitFetches();
    pending_ = applyFluxes(current.load(thread), step_.courant.x, x_inflow);
    enterPlane(memory_.plane.load(place_), memory_.fetched[slot_ == 0 ? 2 : slot_ - 1].load(thread), z + 1);
    if (z + 1 < end_plane_) current.fetch(group_, thread, step_.in, column_ + planeOffset(z + 3));
    slot_ = slot_ == 2 ? 0 : slot_ + 1;
  }

  const runtime::WorkGroup& group_;
  const Step& step_;
  TileMemory<Rows>& memory_;
  int first_plane_;
  int end_plane_;
  int place_;
  CellIndex column_;
  bool inner_row_;
  bool owns_cell_;
  int slot_ = 0;  // which of memory_.fetched holds the current plane

  Cell<double> next_;  // the cell above the current one
  double specific_volume_;
  Primitive<double> z_slopes_;
  Primitive<double> upper_z_face_;  // these three are of the cell below the current one
  Conserved<double> lower_z_flux_{};
  Conserved<double> pending_{};  // its values after the x fluxes
  Survey survey_;
};

template <int Rows>
struct TiledKernel {
  Step step;
  const Box* tiles;
  runtime::LocalMemory<TileMemory<Rows>, 1> memory;
  runtime::ReduceDeviceInfo<MergeSurveys> reduction;

  BRISANT_INLINE void operator()(const runtime::WorkGroup& group) const {
    const Survey survey = ColumnMarch<Rows>(group, step, tiles[group.index()], memory.span()[0]).run();
    auto partials = reduction.begin(group);
    partials.template get<0>().add(survey);
    reduction.finish(group, partials);
  }
};

}  // namespace brisant
