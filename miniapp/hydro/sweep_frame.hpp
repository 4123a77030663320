#pragma once

#include "hydro/gas.hpp"
#include "mesh/field.hpp"

namespace brisant {

/// A state's five arrays, with the momenta in a SweepFrame's order.
struct StateView {
  double* arrays[kVariables];

  BRISANT_INLINE Conserved<double> load(CellIndex at) const {
    return {{arrays[0][at], arrays[1][at], arrays[2][at], arrays[3][at], arrays[4][at]}};
  }
  BRISANT_INLINE void store(CellIndex at, const Conserved<double>& u) const {
    BRISANT_UNROLL
    for (int v = 0; v < kVariables; ++v) arrays[v][at] = u[v];
  }
};

/// A cell that is loaded only if it is called for.
struct StoredCell {
  const StateView& state;
  CellIndex at;
  BRISANT_INLINE Conserved<double> operator()() const { return state.load(at); }
};

/// The block as the kernels see it: x along a row of memory, and z the axis that they march along.
///
/// The mesh's active axes become x and z in 2D, and x in 1D. An axis that is switched off has a
/// stride of zero. So two kernels serve all meshes, and a problem gives the same bits along any axis.
struct SweepFrame {
  SweepFrame(const Domain& domain, double gamma);

  StateView view(const Field& state) const;
  BRISANT_INLINE bool hasY() const { return stride_y != 0; }
  BRISANT_INLINE CellIndex index(int i, int j, int k) const {
    return origin + static_cast<CellIndex>(i) + static_cast<CellIndex>(j) * stride_y +
           static_cast<CellIndex>(k) * stride_z;
  }

  Int3 mesh_axes{};  ///< The mesh axis that x, y and z each stand for.
  Int3 size{};
  CellIndex origin;
  CellIndex stride_y = 0;
  CellIndex stride_z = 0;
  IdealGas gas;
  SignalRate signal_rate{};
};

/// Everything that one step reads and writes.
struct Step {
  SweepFrame frame;
  StateView in;
  StateView out;
  PerAxis courant;  ///< dt / dx.
};

}  // namespace brisant
