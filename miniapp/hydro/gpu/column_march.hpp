// A work group owns a tile and marches up it along z, a plane at a time. A warp is a row of the plane, with a
// thread for each cell. The outermost threads (the rim) only reconstruct, so that the cells inside have both
// sides of every face; the ring of cells past the rim is only read. Without a y axis a tile is one warp.
//
//     neighbours in x   slopes through local memory, faces and fluxes by shuffle
//     neighbours in y   through local memory, behind two split barriers
//     neighbours in z   the thread's own registers
//
// A plane of the tile, and the planes that the group holds while it works on plane k:
//
//     . . . . . . . .   . ring      plane   `fetched`, conserved   `planes`, primitive   registers
//     . o o o o o o .   o rim       k + 2   slot k % 3, arriving
//     . o # # # # o .   # owned     k + 1   slot (k + 2) % 3       half (k + 1) % 2
//     . o # # # # o .               k       slot (k + 1) % 3       half k % 2            z slopes
//     . o o o o o o .   a row is    k - 1                                                update so far,
//     . . . . . . . .   one warp                                                         upper z face
//
// What an inner thread does at plane k. It has other work between arriving at each barrier and waiting for
// it, so the warps drift apart, and some load while others divide.
//
//                                                                  faces_left   fluxes_left
//     add the y fluxes to cell k - 1, the upper from `y_fluxes`                 wait for k - 1
//     reconstruct cell k from `planes`
//     put its upper y face in `y_faces`                            arrive
//     solve the z face under it; complete and store cell k - 1        |
//     solve the x faces, and start the update of cell k               |
//     take the y face of the row before from `y_faces`             wait
//     solve it, and put the flux in its place                                   arrive
//     convert plane k + 2 into the half of plane k                                 |
//     fetch plane k + 3 from global memory into the slot of k                      v
//
// Past faces_left every thread has reconstructed plane k, which is why its half may be overwritten. A slot
// needs no barrier, as each thread reads only what it fetched itself.
#pragma once

#include "hydro/gpu/source_column.hpp"
#include "hydro/gpu/tile_memory.hpp"
#include "hydro/scheme.hpp"

namespace brisant {

/// One thread's march up its column. Planes are counted from the tile's first.
///
/// The march starts at plane -1, whose upper z faces the first plane needs, and ends with the lower z faces
/// of the plane past the last.
template <class Scheme, class Real>
class ColumnMarch {
  using Memory = TileMemory<Scheme::kHasY, Real>;
  using Source = SourceColumn<Scheme, Real>;
  using Q = Primitive<Real>;
  using U = Conserved<Real>;
  static constexpr bool kHasY = Scheme::kHasY;
  static constexpr int kLanes = runtime::kWarpSize;
  /// Whether one warp can fill both the ring's sides. If not, the rim rows share them.
  static constexpr bool kSidesFitOneWarp = !kHasY || 2 * Memory::kMostWarps <= kLanes;
  static_assert(Memory::kMostWarps <= kLanes);
  static_assert(kGhostLayers == 2, "the rim is the first layer around a tile, and the ring the second");

 public:
  BRISANT_INLINE ColumnMarch(const runtime::WorkGroup& group, const Step<Real>& step, const BlockEnds& ends,
                             const Tile& tile, const typename Memory::View& memory)
      : group_(group),
        step_(step),
        ends_(ends),
        tile_(tile),
        memory_(memory),
        warp_(kHasY ? group.uniformWarp() : 0),
        column_(columnOf(group.lane(), warp_)),
        source_(step, ends, column_) {}

  BRISANT_INLINE BasicCellStats<Real> run() {
    if constexpr (kHasY) {
      // The rim rows solve no face in x or z, which leaves them time to look after the ring.
      const int warps = memory_.control.warps;
      if (warp_ == 0) {
        marchOnRim<false>(ringCell(group_.lane(), -1), ringCellAtSides(warps));
      } else if (warp_ == warps - 1) {
        if constexpr (kSidesFitOneWarp) {
          marchOnRim<true>(ringCell(group_.lane(), warps));
        } else {
          marchOnRim<true>(ringCell(group_.lane(), warps), ringCellAtSides(warps, kLanes / 2));
        }
      } else if (warp_ < warps) {
        marchInside();
      }
    } else {
      marchInside(ringCellAtSides(1));
    }
    return stats_;
  }

 private:
  /// A column of the ring, and the values in it that are on their way from global memory.
  struct RingCell {
    Source source;
    int place;
    U fetched;
  };

  /// Two planes a turn: what one leaves for the next then stays in its registers.
  template <class... Ring>
  BRISANT_INLINE void marchInside(Ring... ring) {
    enterColumn(ring...);
    upper_z_face_ = Scheme::template face<2, true>(reconstruct(-1));
    leaveBasePlane(ring...);
    for (int k = 0;; k += 2) {
      const Reconstruction<Real> even = completeBelow(k);
      if (k == tile_.planes) return;
      sweepAcross(even, k, ring...);
      const Reconstruction<Real> odd = completeBelow(k + 1);
      if (k + 1 == tile_.planes) return;
      sweepAcross(odd, k + 1, ring...);
    }
  }

  /// Reconstructs plane k. The flux under it is the last that the cell below was waiting for. At plane 0
  /// that cell is computed from unset values, and dropped.
  BRISANT_INLINE Reconstruction<Real> completeBelow(int k) {
    const auto below = afterY(k);
    const Reconstruction<Real> cell = reconstruct(k);
    if constexpr (kHasY) leaveUpperYFace(cell);
    completeCell<Scheme>(step_, source_.index(tile_.first_plane + k - 1),
                         Scheme::afterZ(below, sweepZ(cell, k), step_), stats_, column_.owned && k > 0);
    return cell;
  }

  /// Solves the faces within plane k, and moves up.
  template <class... Ring>
  BRISANT_INLINE void sweepAcross(const Reconstruction<Real>& cell, int k, Ring&... ring) {
    pending_ = Scheme::afterX(step_.in.scaling.toWorking(memory_.fetched.load(slot_ + ownPlace())),
                              sweepX(cell, k), step_);
    group_.awaitClosedFetches();
    if constexpr (kHasY) {
      lower_y_flux_ = sweepY(cell, k);
    } else {
      group_.barrier();
    }
    climb(k, ring...);
  }

  template <bool Upper, class... Ring>
  BRISANT_INLINE void marchOnRim(Ring... ring) {
    enterColumn(ring...);
    leaveBasePlane(ring...);
    for (int k = 0;; ++k) {
      const Reconstruction<Real> cell = reconstruct(k);
      awaitFluxes(k - 1);
      group_.awaitClosedFetches();
      if constexpr (Upper) {
        memory_.control.faces_left.arrive();
        sweepY(cell, k);
      } else {
        leaveUpperYFace(cell);
        awaitFaces(k);
        memory_.control.fluxes_left.arrive();
      }
      if (k + 1 == tile_.planes) return;
      climb(k, ring...);
    }
  }

  // Plane -1 takes the first round of each barrier, though it leaves neither faces nor fluxes. The plane past
  // the last opens a round that nobody awaits.
  BRISANT_INLINE void awaitFaces(int k) const { memory_.control.faces_left.wait(k + 1); }
  BRISANT_INLINE void awaitFluxes(int k) const { memory_.control.fluxes_left.wait(k + 1); }

  BRISANT_INLINE Tile::Column columnOf(int lane, int warp) const {
    return tile_.columnAt(lane, kHasY ? warp - 1 : 0);
  }

  BRISANT_INLINE RingCell ringCell(int lane, int warp) const {
    return {Source(step_, ends_, columnOf(lane, warp)), Memory::placeOf(lane, warp), {}};
  }

  /// Two lanes for each warp, from the first on. Any others repeat the last warp's.
  BRISANT_INLINE RingCell ringCellAtSides(int warps, int first = 0) const {
    const int lane = group_.lane();
    const int warp = first + lane / 2;
    return ringCell(lane % 2 == 0 ? -1 : kLanes, warp < warps ? warp : warps - 1);
  }

  BRISANT_INLINE int ownPlace() const { return Memory::ownPlaceOf(group_.lane(), warp_); }
  BRISANT_INLINE static int inPlane(int place, int k) { return place + (k & 1) * Tile::kPlaces; }
  BRISANT_INLINE int placeIn(int k) const { return inPlane(Memory::placeOf(group_.lane(), warp_), k); }

  BRISANT_INLINE RowEnds::Source planeBelow(int k) const { return ends_[2].sourceOf(tile_.first_plane + k); }
  BRISANT_INLINE RowEnds::Source plane(int k) const { return ends_[2].sourceAbove(tile_.first_plane + k); }

  /// Makes plane -1 the current one. All its loads start before any is used.
  template <class... Ring>
  BRISANT_INLINE void enterColumn(Ring&... ring) {
    fetch(2 * kLanes, 1);
    group_.closeFetches();
    const U values[] = {source_.load(planeBelow(-2)), source_.load(planeBelow(-1)), source_.load(plane(0))};
    (enterRing(ring), ...);

    const Q below = source_.convert(values[0], planeBelow(-2)).q;
    const Cell<Real> here = source_.convert(values[1], planeBelow(-1));
    memory_.fetched.store(kLanes + ownPlace(), values[2]);
    memory_.planes.store(placeIn(-1), here.q);
    next_volume_ = here.specific_volume;
    rise_ = Scheme::unmarked(here.q) - Scheme::unmarked(below);
    enterPlane(-1, here.q, below[kPressure], source_.convert(values[2], plane(0)));
    memory_.control.fluxes_left.arrive();
    awaitFluxes(-1);
  }

  BRISANT_INLINE void enterRing(RingCell& ring) {
    const U values[] = {ring.source.load(planeBelow(-1)), ring.source.load(plane(0))};
    ring.fetched = ring.source.load(plane(1));
    publish(ring, -1, values[0], planeBelow(-1));
    publish(ring, 0, values[1], plane(0));
  }

  template <class... Ring>
  BRISANT_INLINE void leaveBasePlane(Ring&... ring) {
    memory_.control.faces_left.arrive();
    group_.awaitClosedFetches();
    awaitFaces(-1);
    climb(-1, ring...);
  }

  /// Makes plane k the current one, given its primitives and the cell above.
  BRISANT_INLINE void enterPlane(int k, const Q& q, Real pressure_below, const Cell<Real>& above) {
    memory_.planes.store(placeIn(k + 1), above.q);
    q_ = q;
    volume_ = next_volume_;
    next_volume_ = above.specific_volume;
    Q below = q;  // of which only the pressure is kept
    below[kPressure] = pressure_below;
    Stencil<Real> stencil = stencilOf<Scheme>(below, q, above.q);
    stencil.rise_in = rise_;
    z_slopes_ = halfSlopes<Scheme, 2>(stencil, kickAlongZ(k), step_);
    rise_ = stencil.rise_out;
  }

  /// Moves up from plane k, which no thread reads any more. Planes further on take its places.
  template <class... Ring>
  BRISANT_INLINE void climb(int k, Ring&... ring) {
    const int last_slot = (slot_ == 0 ? 3 * kLanes : slot_) - kLanes;
    enterPlane(k + 1, memory_.planes.load(placeIn(k + 1)), memory_.planes.last[placeIn(k)],
               source_.convert(memory_.fetched.load(last_slot + ownPlace()), plane(k + 2)));
    (publish(ring, k + 2, ring.fetched, plane(k + 2)), ...);
    if (k + 1 < tile_.planes) {
      fetch(slot_, k + 3);
      ((ring.fetched = ring.source.load(plane(k + 3))), ...);
    }
    group_.closeFetches();
    slot_ = slot_ == 2 * kLanes ? 0 : slot_ + kLanes;
  }

  BRISANT_INLINE void fetch(int slot, int k) {
    memory_.fetched.fetch(group_, slot + ownPlace(), step_.in, source_.index(plane(k).index));
  }

  BRISANT_INLINE void publish(const RingCell& ring, int k, const U& values, RowEnds::Source from) {
    memory_.planes.store(inPlane(ring.place, k), ring.source.convert(values, from).q);
  }

  BRISANT_INLINE Real kickAlongZ(int k) const { return step_.gravity.kickAt(2, tile_.first_plane + k); }

  BRISANT_INLINE Stencil<Real> stencilInPlane(int k, int stride) const {
    const int place = placeIn(k);
    return stencilOf<Scheme>(memory_.planes.load(place - stride), q_, memory_.planes.load(place + stride));
  }

  BRISANT_INLINE Reconstruction<Real> reconstruct(int k) const {
    const Real kicks[] = {step_.gravity.kickAt(0, column_.x), step_.gravity.kickAt(1, column_.y),
                          kickAlongZ(k)};
    Reconstruction<Real> cell{};
    cell.x = halfSlopes<Scheme, 0>(stencilInPlane(k, 1), kicks[0], step_);
    if constexpr (kHasY)
      cell.y = halfSlopes<Scheme, 1>(stencilInPlane(k, Memory::kRowStride), kicks[1], step_);
    cell.z = z_slopes_;
    predict<Scheme>(cell, q_, volume_, kicks, step_);
    return cell;
  }

  /// The flux through the cell's lower face.
  template <int Axis>
  BRISANT_INLINE U solve(const Q& neighbour_face, const Reconstruction<Real>& cell) const {
    return Scheme::template flux<Axis>(neighbour_face, Scheme::template face<Axis, false>(cell), step_);
  }

  /// For tracers. An instance without options keeps them always or never.
  template <int Axis>
  BRISANT_INLINE void keepMassFluxIf(bool condition, CellIndex at, const U& flux) const {
    if constexpr (Scheme::kMayKeepMassFluxes) {
      const bool keeps = !Scheme::kHasOptions || step_.keepsMassFluxes();
      storeIf(keeps && column_.owned && condition, step_.mass_fluxes[Axis], at, flux[kDensity]);
    }
  }

  /// Of the cell in plane k, as Step::keepMassFluxes does.
  template <int Axis>
  BRISANT_INLINE void keepMassFluxesAcross(int k, const U& lower, const U& upper) const {
    const CellIndex at = source_.index(tile_.first_plane + k);
    const bool is_in_tile = Axis == 0 || k >= 0;
    const bool is_last = (Axis == 0 ? column_.x : column_.y) == step_.frame.size[Axis] - 1;
    keepMassFluxIf<Axis>(is_in_tile, at, lower);
    keepMassFluxIf<Axis>(is_in_tile && is_last, at + (Axis == 0 ? 1 : step_.frame.stride_y), upper);
  }

  /// Returns the inflow of the cell below.
  BRISANT_INLINE U sweepZ(const Reconstruction<Real>& cell, int k) {
    const U flux = solve<2>(upper_z_face_, cell);
    keepMassFluxIf<2>(true, source_.index(tile_.first_plane + k), flux);
    const U inflow = Scheme::template inflow<2>(lower_z_flux_, flux, step_);
    upper_z_face_ = Scheme::template face<2, true>(cell);
    lower_z_flux_ = flux;
    return inflow;
  }

  BRISANT_INLINE U sweepX(const Reconstruction<Real>& cell, int k) const {
    const U flux = solve<0>(group_.shuffleUp(Scheme::template face<0, true>(cell), 1), cell);
    const U upper_flux = group_.shuffleDown(flux, 1);
    keepMassFluxesAcross<0>(k, flux, upper_flux);
    return Scheme::template inflow<0>(flux, upper_flux, step_);
  }

  BRISANT_INLINE void leaveUpperYFace(const Reconstruction<Real>& cell) {
    memory_.y_faces.store(placeIn(0), Scheme::template face<1, true>(cell));
    memory_.control.faces_left.arrive();
  }

  BRISANT_INLINE U sweepY(const Reconstruction<Real>& cell, int k) {
    const int neighbour = placeIn(0) - Memory::kRowStride;
    awaitFaces(k);
    const U flux = solve<1>(memory_.y_faces.load(neighbour), cell);
    memory_.y_fluxes.store(neighbour, flux);
    memory_.control.fluxes_left.arrive();
    return flux;
  }

  /// The cell below plane k, once the thread above has left its upper y flux.
  BRISANT_INLINE auto afterY(int k) const {
    if constexpr (kHasY) {
      awaitFluxes(k - 1);
      const U upper_flux = memory_.y_fluxes.load(placeIn(0));
      keepMassFluxesAcross<1>(k - 1, lower_y_flux_, upper_flux);
      return Scheme::afterY(pending_, Scheme::template inflow<1>(lower_y_flux_, upper_flux, step_), step_);
    } else {
      return pending_;
    }
  }

  const runtime::WorkGroup& group_;
  const Step<Real>& step_;
  const BlockEnds& ends_;
  const Tile& tile_;
  const typename Memory::View memory_;
  int warp_;
  Tile::Column column_;
  Source source_;
  int slot_ = 0;  // where memory_.fetched holds the current plane
  BasicCellStats<Real> stats_;

  // Of the cell above the current one.
  Q rise_;
  Real next_volume_;
  // Of the current one.
  Q q_;
  Real volume_;
  Slopes<Real> z_slopes_;
  // Of the cell below it.
  Q upper_z_face_;
  U lower_z_flux_{};
  U lower_y_flux_{};
  decltype(Scheme::afterX(U{}, U{}, step_)) pending_{};
};

}  // namespace brisant
