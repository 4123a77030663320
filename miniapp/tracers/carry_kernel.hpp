// A work group carries a batch of tracers through a tile, marching up z with a thread for each column. At
// plane k a thread does these, and then waits for the rest:
//
//     divide    for the fractions of plane k + 1                     two cells past the tile
//     load      what the next turn needs
//     donate    the fractions on the faces that mass leaves k by     one cell past the tile
//     update    plane k - 1                                          within the tile
//
// Neighbours in a plane meet in local memory, whose two halves take turns. For a cell it reads three fluxes,
// two densities and the tracers, and writes the tracers.
#pragma once

#include <brisant/launch/atomics.hpp>
#include <brisant/launch/phases.hpp>
#include <brisant/launch/prefetch.hpp>

#include "tracers/carry.hpp"

namespace brisant {

template <class Real, bool HasY, int Batch>
class CarryKernel {
  static constexpr int kAxes = HasY ? 3 : 2;
  static constexpr int kUp = kAxes - 1;
  static constexpr int kPitch = HasY ? runtime::kWarpSize : 256;
  /// As many as the registers allow.
  static constexpr int kRows = HasY ? (Batch == 1 ? 24 : 16) + (kIsSingle<Real> ? 8 : 0) : 1;
  static constexpr int kWidth = kPitch - 2 * kGhostLayers;
  static constexpr int kHeight = HasY ? kRows - 2 * kGhostLayers : 1;
  /// A lone tracer's turn is too short to hide a load from memory. So each row asks the cache for its lines
  /// of these arrays a turn before: three fluxes, the new density, the old one and the tracer.
  static constexpr bool kPrefetches = HasY && Batch == 1;
  static constexpr int kArrays = 6;
  static constexpr int kLinesInRow = 3;
  using Around = advection::Around<Real, kAxes>;
  using Masses = advection::Masses<Real, kAxes>;
  using Flow = advection::Flow<Real, kAxes>;

 public:
  static constexpr int kThreads = kPitch * kRows;
  static constexpr int kLocalValues = 2 * Batch * kAxes * kThreads;

  /// For the tracers from `first` on, up to a batch of them.
  CarryKernel(runtime::RunCommand& command, const Carry<Real>& carry, int first)
      : carry_(carry),
        count_(std::min(Batch, carry.tracers - first)),
        tiles_{runtime::divideUp(carry.size[0], kWidth), runtime::divideUp(carry.size[1], kHeight), 1},
        local_(command) {
    for (int tracer = 0; tracer < Batch; ++tracer) {
      // A batch that is not full reads its last tracer again, which saves a branch.
      const std::int64_t start = (first + std::min(tracer, count_ - 1)) * carry.tracer_stride;
      old_tracers_[tracer] = carry.old_tracers + start;
      new_tracers_[tracer] = carry.new_tracers + start;
    }
    const CellIndex up = carry.layout.stride_z;
    arrays_ = {carry.fluxes[0] + up, carry.fluxes[1] + up,        carry.fluxes[2] + up + up,
               carry.new_density,    carry.old_density + up + up, old_tracers_[0] + up + up};
    // Deep tiles repeat less of their neighbours' work, and shallow ones fill the device.
    constexpr int kEnoughGroups = 1500;
    depth_ = static_cast<int>(std::clamp<std::int64_t>(groups() * carry.size[2] / kEnoughGroups, 12, 96));
    tiles_[2] = runtime::divideUp(carry.size[2], depth_);
    depth_ = runtime::divideUp(carry.size[2], tiles_[2]);
  }

  std::int64_t groups() const { return product(tiles_); }

  BRISANT_INLINE void operator()(const runtime::PhasedGroup& group) const {
    const Box tile = tileAt(static_cast<unsigned>(group.index()));
    Real* const local = local_.span().data();
    runtime::PrivateMemory<Column, kThreads> columns;
    Plane plane{local, local + kLocalValues / 2, tile.first[2] - 1, tile.first[2], tile.end(2)};
    group.phase(columns, [&](int thread, Column& column) { enter(tile, plane.at(thread), thread, column); });
    for (; plane.k <= plane.end; plane = plane.next())
      group.phase(columns, [&](int thread, Column& column) { climb(plane.at(thread), column); });
  }

 private:
  /// The plane that a turn works on, with its half of local memory.
  struct Plane {
    Real* half;
    Real* other_half;  ///< Has the faces of the plane below. Its fractions give way to those above.
    int k;
    int first, end;  ///< The tile's.

    BRISANT_INLINE Plane next() const { return {other_half, half, k + 1, first, end}; }
    BRISANT_INLINE Plane at(int thread) const { return {half + thread, other_half + thread, k, first, end}; }
  };

  /// Where arrays over the threads start in a half. A face lies at the place of the cell above it.
  BRISANT_INLINE static int fractionsOf(int tracer) { return tracer * kAxes * kThreads; }
  BRISANT_INLINE static int facesOf(int tracer, int axis) {
    return fractionsOf(tracer) + (1 + axis) * kThreads;
  }
  BRISANT_INLINE static int strideOf(int axis) { return axis == 0 ? 1 : kPitch; }

  /// A cell's density and its tracers', as they are stored.
  struct Stored {
    Real density;
    Real tracers[Batch];
  };

  /// What a thread knows as it reaches plane k.
  struct Column {
    CellIndex cells, faces;  ///< In plane 0 of the block: where its densities are, and its fluxes.
    int margin;              ///< How many cells past the tile it is.
    const Real* line;        ///< The next that it prefetches, if any.
    Stored above;
    Around fluxes;
    Real specific_volume;
    // Of the cell below.
    Real new_density;
    Masses masses;
    Real upper_faces[Batch];  ///< As that cell would give them.
    Real lost_downwards[Batch];
  };

  BRISANT_INLINE Box tileAt(unsigned index) const {
    const Int3 most{kWidth, kHeight, depth_};
    Box tile;
    BRISANT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      tile.first[axis] = static_cast<int>(index % tiles_[axis]) * most[axis];
      const int left = carry_.size[axis] - tile.first[axis];
      tile.size[axis] = left < most[axis] ? left : most[axis];
      index /= tiles_[axis];
    }
    return tile;
  }

  BRISANT_INLINE static int marginOf(int place, int size) { return place < 0 ? -place : place + 1 - size; }

  /// What a lane of row j prefetches in the first turn. The outermost rows read only the last two arrays.
  BRISANT_INLINE const Real* firstLine(const Box& tile, int lane, int j) const {
    const int array = lane / kLinesInRow;
    if (array >= kArrays || marginOf(j, tile.size[1]) > (array < kArrays - 2 ? 1 : kGhostLayers))
      return nullptr;
    const int i =
        lane % kLinesInRow * (tile.size[0] + 2 * kGhostLayers - 1) / (kLinesInRow - 1) - kGhostLayers;
    return arrays_[array] + carry_.layout.index(tile.first[0] + i, tile.first[1] + j, tile.first[2]);
  }

  BRISANT_INLINE void enter(const Box& tile, const Plane& plane, int thread, Column& column) const {
    const int i = thread % kPitch - kGhostLayers;
    const int j = HasY ? thread / kPitch - kGhostLayers : 0;
    column.margin = std::max(marginOf(i, tile.size[0]), marginOf(j, tile.size[1]));
    if constexpr (kPrefetches) column.line = firstLine(tile, thread % kPitch, j);
    if (column.margin > kGhostLayers) return;

    const auto baseIn = [&](const BlockEnds& ends) {
      return carry_.layout.index(ends[0].sourceOf(tile.first[0] + i).index,
                                 ends[1].sourceOf(tile.first[1] + j).index, 0);
    };
    column.cells = baseIn(carry_.ends);
    column.faces = baseIn(carry_.flux_ends);
    const auto cellIn = [&](int k) { return load(inPlane(column.cells, carry_.ends[2].sourceOf(k).index)); };
    const Stored below = cellIn(plane.k - 1);
    const Stored here = cellIn(plane.k);
    column.above = cellIn(plane.k + 1);
    if (column.margin < kGhostLayers)
      column.fluxes = loadFluxes(column, carry_.flux_ends[2].sourceOf(plane.k));
    column.masses.values[kUp][1] = carry_.massesOf(column.fluxes).values[kUp][0];
    divide(below, plane.other_half);
    column.specific_volume = divide(here, plane.half);
  }

  BRISANT_INLINE void climb(const Plane& plane, Column& column) const {
    if (kPrefetches && column.line != nullptr && plane.k + 2 <= plane.end) {
      runtime::prefetchLine(column.line);
      column.line += carry_.layout.stride_z;
    }
    if (column.margin > kGhostLayers) return;
    Real below[Batch];
    BRISANT_UNROLL
    for (int tracer = 0; tracer < Batch; ++tracer) below[tracer] = plane.other_half[fractionsOf(tracer)];
    const Real volume_above = divide(column.above, plane.other_half);

    const int next = plane.k < plane.end ? plane.k + 1 : plane.k;
    column.above = load(inPlane(column.cells, carry_.ends[2].sourceAbove(next + 1).index));
    if (column.margin < kGhostLayers) solve(plane, column, below, next);
    column.specific_volume = volume_above;
  }

  BRISANT_INLINE CellIndex inPlane(CellIndex base, int k) const {
    return base + static_cast<CellIndex>(k) * carry_.layout.stride_z;
  }

  BRISANT_INLINE Around loadFluxes(const Column& column, RowEnds::Source plane) const {
    return carry_.template fluxesAround<kAxes>(inPlane(column.faces, plane.index));
  }

  BRISANT_INLINE Stored load(CellIndex at) const {
    Stored stored{carry_.old_density[at], {}};
    BRISANT_UNROLL
    for (int tracer = 0; tracer < Batch; ++tracer) stored.tracers[tracer] = old_tracers_[tracer][at];
    return stored;
  }

  /// Leaves the cell's fractions in a half of local memory, and returns its specific volume.
  BRISANT_INLINE Real divide(const Stored& stored, Real* half) const {
    const Real density = carry_.inWorkingUnits(stored.density);
    const Real specific_volume = reciprocal(density);
    BRISANT_UNROLL
    for (int tracer = 0; tracer < Batch; ++tracer) {
      half[fractionsOf(tracer)] =
          advection::fractionOf(carry_.inWorkingUnits(stored.tracers[tracer]), density, specific_volume);
    }
    return specific_volume;
  }

  /// Gives the faces of plane k their fractions. The lowest is the last that the cell below was waiting for.
  BRISANT_INLINE void solve(const Plane& plane, Column& column, const Real (&below)[Batch], int next) const {
    Real lost_across[Batch];
    BRISANT_UNROLL
    for (int tracer = 0; tracer < Batch; ++tracer)
      lost_across[tracer] = lostAcross(plane, tracer, below[tracer], column.masses);

    Masses& masses = column.masses;
    const Real from_below = masses.values[kUp][1];  // so that flux is never loaded
    masses = carry_.massesOf(column.fluxes);
    masses.values[kUp][0] = from_below;
    const Real new_density = carry_.new_density[inPlane(column.cells, plane.k)];
    column.fluxes = loadFluxes(column, carry_.flux_ends[2].sourceAbove(next));

    const Flow flow(masses, column.specific_volume);
    if (flow.is_rough) countRoughCell(plane, column);
    const Real new_volume = reciprocal(carry_.inWorkingUnits(column.new_density));
    const bool owns_below = column.margin <= 0 && plane.k > plane.first;
    BRISANT_UNROLL
    for (int tracer = 0; tracer < Batch; ++tracer) {
      if (tracer > 0 && tracer == count_) break;
      const Real fraction = plane.half[fractionsOf(tracer)];
      const Around given = donate(plane, tracer, fraction, below[tracer], masses, flow);
      const Real face = masses.leaves(kUp, 0) ? given.values[kUp][0] : column.upper_faces[tracer];
      const Real lost_upwards = advection::lostThrough(face, masses.values[kUp][0], below[tracer]);
      const Real lost = lost_across[tracer] + (column.lost_downwards[tracer] + lost_upwards);
      const Real after = advection::tidied(below[tracer] - lost * new_volume) * column.new_density;
      if (owns_below) new_tracers_[tracer][inPlane(column.cells, plane.k - 1)] = after;
      column.lost_downwards[tracer] = advection::lostThrough(face, masses.outward(kUp, 0), fraction);
      column.upper_faces[tracer] = given.values[kUp][1];
    }
    column.new_density = new_density;
  }

  BRISANT_INLINE void countRoughCell(const Plane& plane, const Column& column) const {
    BRISANT_KEEP_BRANCH;
    if (column.margin <= 0 && plane.k >= plane.first && plane.k < plane.end)
      runtime::gridAtomicAdd(carry_.tally->rough_cells, 1);
  }

  BRISANT_INLINE static Around donate(const Plane& plane, int tracer, Real fraction, Real below,
                                      const Masses& masses, const Flow& flow) {
    Around around;
    around.values[kUp][0] = below;
    around.values[kUp][1] = plane.other_half[fractionsOf(tracer)];
    BRISANT_UNROLL
    for (int axis = 0; axis < kUp; ++axis) {
      around.values[axis][0] = plane.half[fractionsOf(tracer) - strideOf(axis)];
      around.values[axis][1] = plane.half[fractionsOf(tracer) + strideOf(axis)];
    }
    // Where all is flat, the neighbours' fractions are the faces' too.
    if (!advection::isFlat(fraction, around)) around = advection::faceFractions(fraction, around, flow);
    BRISANT_UNROLL
    for (int way = 0; way < 2 * kUp; ++way) {
      const int axis = way / 2;
      const int side = way % 2;
      if (masses.leaves(axis, side))
        plane.half[facesOf(tracer, axis) + side * strideOf(axis)] = around.values[axis][side];
    }
    return around;
  }

  /// By the cell below, through its faces within its own plane.
  BRISANT_INLINE static Real lostAcross(const Plane& plane, int tracer, Real fraction, const Masses& masses) {
    return advection::Around<Real, kUp>::sum([&](int axis, int side) {
      return advection::lostThrough(plane.other_half[facesOf(tracer, axis) + side * strideOf(axis)],
                                    masses.outward(axis, side), fraction);
    });
  }

  Carry<Real> carry_;
  const Real* old_tracers_[Batch];
  Real* new_tracers_[Batch];
  int count_;
  std::array<const Real*, kArrays> arrays_{};  // each shifted to the plane that the turn after next needs
  Int3 tiles_;
  int depth_ = 0;
  runtime::LocalMemory<Real, kLocalValues> local_;
};

}  // namespace brisant
