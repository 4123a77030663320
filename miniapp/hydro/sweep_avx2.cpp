// Compiled for AVX2, and called only on a processor that has it.
#include "hydro/lanes.hpp"
#include "hydro/vector_sweep.hpp"

namespace brisant {

Survey sweepWithAvx2(const Step& step, const Box& tile, SweepScratch& scratch) {
  return sweepTile<HWY_NAMESPACE::Lanes>(step, tile, scratch);
}

}  // namespace brisant
