#include <algorithm>
#include <brisant/launch/phases.hpp>

#include "mesh/transfer_kernel.hpp"

namespace brisant {
namespace {

constexpr int kMostComponents = HaloShape::kMostComponents;
constexpr int kCopyingThreads = 256;  // a cell for each
constexpr int kCellsOnHost = 2048;

template <class Real>
struct CopyPiece {
  const Transfer* pieces;
  int components;
  const Real* from;
  Real* to;

  BRISANT_INLINE void operator()(const runtime::PhasedGroup& group) const {
    const Transfer copy = pieces[group.index()];
    const runtime::Range3 padded{copy.padding[0] + copy.size[0] + copy.padding[1], copy.size[1],
                                 copy.size[2]};
    group.phase(padded, [&](int place, int j, int k) {
      const int i = place - copy.padding[0];
      const Real* const source = from + copy.from.index({i < 0 || i >= copy.size[0] ? 0 : i, j, k});
      Real* const target = to + copy.to.index({i, j, k});
      Real values[kMostComponents] = {};  // all loads first, so that their latencies overlap
      BRISANT_UNROLL
      for (int c = 0; c < kMostComponents; ++c) {
        if (c < components) values[c] = source[c * copy.from.component_stride];
      }
      BRISANT_UNROLL
      for (int c = 0; c < kMostComponents; ++c) {
        if (c < components)
          target[c * copy.to.component_stride] = (copy.negated >> c & 1U) != 0 ? -values[c] : values[c];
      }
    });
  }
};

/// Where it lies in the larger of its two arrays, in which its rows are far apart.
std::int64_t placeInField(const Transfer& copy) {
  return std::abs(copy.from.strides[2]) > std::abs(copy.to.strides[2]) ? copy.from.start : copy.to.start;
}

std::vector<Transfer> cutIntoPieces(const std::vector<Transfer>& transfers, bool on_gpu) {
  std::vector<Transfer> pieces;
  for (Transfer whole : transfers) {
    if (!on_gpu) whole.padding = {};
    // Only short rows are padded, and those are never cut.
    const int padded_row = whole.padding[0] + whole.size[0] + whole.padding[1];
    const std::int64_t most =
        std::int64_t{on_gpu ? kCopyingThreads : kCellsOnHost} * whole.size[0] / padded_row;
    for (const Box& box : piecesOf({{}, whole.size}, most)) {
      Transfer& piece = pieces.emplace_back(whole);
      piece.size = box.size;
      piece.from.start = whole.from.index(box.first);
      piece.to.start = whole.to.index(box.first);
    }
  }
  // The end of one row and the start of the next often share a cache line, which is then written once.
  std::ranges::sort(pieces, {}, placeInField);
  return pieces;
}

}  // namespace

TransferKernel::TransferKernel(const runtime::RunQueue& queue, const char* name,
                               const std::vector<Transfer>& transfers, int components, Precision precision)
    : name_(name),
      components_(components),
      precision_(precision),
      pieces_(queue, cutIntoPieces(transfers, queue.backend() == runtime::Backend::Cuda)) {}

void TransferKernel::run(const void* from, void* to) const {
  withNumberType(precision_, [&]<class Real>(Real) {
    runtime::launchPhases<runtime::LaunchBounds<kCopyingThreads, 6>>(
        runtime::RunCommand(pieces_.queue(), name_), {pieces_.size(), kCopyingThreads},
        CopyPiece<Real>{pieces_.data(), components_, static_cast<const Real*>(from), static_cast<Real*>(to)});
  });
}

}  // namespace brisant
