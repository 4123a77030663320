// Where a halo is small, each tile unpacks the ghost cells that it reads and packs the cells that it has
// updated, which saves two launches a step. Tiles side by side both unpack the cells between them, to the
// same values.
#pragma once

#include "hydro/gpu/tile.hpp"
#include "hydro/row_ends.hpp"

namespace brisant {

/// A larger halo is left to kernels of its own. They spread it over the whole device, where the tiles at the
/// block's edges would end long after the rest.
bool suitsTiles(const HaloPlan& halo);

/// One cell of a Transfer, worked out beforehand, as that takes four times the instructions of the copy.
struct alignas(16) HaloCell {
  CellIndex in_field;
  CellIndex in_message;
  CellIndex message_stride;  ///< From one component to the next.
  unsigned negated;          ///< A bit for each component.
};

/// The unpacking or the packing, dealt to the tiles of a launch.
struct TileCells {
  std::vector<HaloCell> cells;
  std::vector<int> starts{0};  ///< Of each tile's cells, and the end of the last one's.
};

/// Gives each tile the ghost cells that its stencil reads.
TileCells dealUnpacking(const std::vector<Tile>& tiles, const HaloPlan& halo, const Layout& layout,
                        const Int3& mesh_axes, const BlockEnds& ends);
/// Gives each tile the cells that it updates.
TileCells dealPacking(const std::vector<Tile>& tiles, const HaloPlan& halo, const Layout& layout,
                      const Int3& mesh_axes);

/// A kernel's view of TileCells. By default there are none.
template <bool Packs>
struct TileCopy {
  const HaloCell* cells = nullptr;
  const int* starts = nullptr;
  void* field = nullptr;
  std::int64_t field_stride = 0;
  void* messages = nullptr;

  template <class Real>
  BRISANT_INLINE void run(const runtime::WorkGroup& group) const {
    if (starts != nullptr)
      copy<Real>(*this, starts[group.index()] + group.thread(), starts[group.index() + 1], group.size());
  }

 private:
  /// Not inlined, or the two copies would share values that take registers all through the step.
  template <class Real>
  BRISANT_NOINLINE static void copy(const TileCopy self, int next, int end, int threads) {
    constexpr int kAtOnce = 2;  // all loads first, so that their latencies overlap
    for (; next < end; next += kAtOnce * threads) {
      HaloCell mine[kAtOnce];
      Real values[kAtOnce][kVariables];
      BRISANT_UNROLL
      for (int turn = 0; turn < kAtOnce; ++turn) {
        const int at = next + turn * threads;
        mine[turn] = self.cells[at < end ? at : next];
        BRISANT_UNROLL
        for (int v = 0; v < kVariables; ++v)
          values[turn][v] = *self.template placeOf<Real, Packs>(mine[turn], v);
      }
      BRISANT_UNROLL
      for (int turn = 0; turn < kAtOnce; ++turn) {
        if (next + turn * threads >= end) break;
        BRISANT_UNROLL
        for (int v = 0; v < kVariables; ++v)
          *self.template placeOf<Real, !Packs>(mine[turn], v) =
              negatedIf(Packs && (mine[turn].negated >> v & 1U) != 0, values[turn][v]);
      }
    }
  }

  template <class Real, bool InField>
  BRISANT_INLINE Real* placeOf(const HaloCell& cell, int v) const {
    if constexpr (InField) return static_cast<Real*>(field) + v * field_stride + cell.in_field;
    return static_cast<Real*>(messages) + (cell.in_message + v * cell.message_stride);
  }
};

}  // namespace brisant
