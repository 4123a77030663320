// The kernels of the implicit solve. With m = density / (gamma - 1) and L the negative Laplacian
// times dt * conductivity, backward Euler is (m + L) T = m T_old, and the preconditioner is
// d = m + the diagonal of L. The residual r is stored only as z = r / d.
#pragma once

#include <brisant/reduce/partial.hpp>

#include "hydro/survey.hpp"

namespace brisant::conduction {

using Sum = runtime::Partial<runtime::ExactSum>;

/// A value and its six neighbours. On an axis that is switched off, the neighbours are the value.
struct Neighbourhood {
  double center, west, east, south, north, below, above;
};

/// The matrix, and the walk over it. A thread takes a short column along z, so that on a GPU the
/// neighbours in z come from registers.
struct Matrix {
  SweepFrame frame;
  const double* density;
  PerAxis coupling;  ///< dt * conductivity / dx^2.
  double laplacian_diagonal;
  int column_length;

  runtime::Range3 columns() const {
    return {frame.size[0], frame.size[1], runtime::divideUp(frame.size[2], column_length)};
  }
  BRISANT_INLINE CellIndex columnStart(int i, int j, int column) const {
    return frame.index(i, j, column * column_length);
  }
  BRISANT_INLINE int cellsIn(int column) const {
    const int left = frame.size[2] - column * column_length;
    return left < column_length ? left : column_length;
  }

  BRISANT_INLINE double mass(CellIndex at) const { return density[at] * frame.gas.heat_capacity; }

  /// L applied at a cell. It is made of differences across faces, so what one cell loses the next gains.
  BRISANT_INLINE double outflow(const Neighbourhood& t) const {
    const double x = (t.center - t.west) + (t.center - t.east);
    const double y = (t.center - t.south) + (t.center - t.north);
    const double z = (t.center - t.below) + (t.center - t.above);
    return mulAdd(coupling.x, x, mulAdd(coupling.y, y, coupling.z * z));
  }
};

/// Slides up a column of any array-like `values`.
template <class Values>
class Window {
 public:
  BRISANT_INLINE Window(const SweepFrame& frame, const Values& values, CellIndex first)
      : frame_(frame), values_(values), below_(values[first - frame.stride_z]), center_(values[first]) {}

  /// Needs the column's cells in order.
  BRISANT_INLINE Neighbourhood at(CellIndex at) {
    Neighbourhood around{
        center_, values_[at - 1], values_[at + 1], center_, center_, below_, values_[at + frame_.stride_z]};
    if (frame_.hasY()) {
      around.south = values_[at - frame_.stride_y];
      around.north = values_[at + frame_.stride_y];
    }
    below_ = center_;
    center_ = around.above;
    return around;
  }

 private:
  const SweepFrame& frame_;
  Values values_;
  double below_;
  double center_;
};

/// The first guess is the old temperature. Sums the right-hand side's squares.
struct TakeTemperature {
  SweepFrame frame;
  StateView state;
  double* temperature;

  BRISANT_INLINE void operator()(int i, int j, int k, Sum& right_side) const {
    const CellIndex at = frame.index(i, j, k);
    const Cell<double> cell = toPrimitive(state.load(at), frame.gas);
    temperature[at] = cell.q[kPressure] * cell.specific_volume;
    right_side.add(cell.internal_energy * cell.internal_energy);
  }
};

/// The preconditioned residual z and the last search direction p, which travel in one halo.
struct Search {
  double* z;
  double* p;
};

BRISANT_INLINE void addResidual(double z, double diagonal, Sum& r_dot_z, Sum& r_dot_r) {
  const double r = z * diagonal;
  r_dot_z.add(r * z);
  r_dot_r.add(r * r);
}

/// At the first guess the mass terms cancel, and r = -L T.
struct FirstResidual {
  Matrix matrix;
  const double* temperature;
  Search next;

  BRISANT_INLINE void operator()(int i, int j, int column, Sum& r_dot_z, Sum& r_dot_r) const {
    CellIndex at = matrix.columnStart(i, j, column);
    Window window(matrix.frame, temperature, at);
    for (int left = matrix.cellsIn(column); left > 0; --left, at += matrix.frame.stride_z) {
      const double diagonal = matrix.mass(at) + matrix.laplacian_diagonal;
      const double z = -matrix.outflow(window.at(at)) / diagonal;
      next.z[at] = z;
      next.p[at] = 0;
      addResidual(z, diagonal, r_dot_z, r_dot_r);
    }
  }
};

/// z . (m + L) z, from which the next step length follows without the next direction.
struct Curvature {
  Matrix matrix;
  const double* z;

  BRISANT_INLINE void operator()(int i, int j, int column, Sum& z_dot_az) const {
    CellIndex at = matrix.columnStart(i, j, column);
    Window window(matrix.frame, z, at);
    for (int left = matrix.cellsIn(column); left > 0; --left, at += matrix.frame.stride_z) {
      const Neighbourhood around = window.at(at);
      z_dot_az.add(around.center * mulAdd(matrix.mass(at), around.center, matrix.outflow(around)));
    }
  }
};

/// The new search direction, computed wherever the stencil needs it rather than stored first.
struct Direction {
  Search search;
  double beta;
  BRISANT_INLINE double operator[](CellIndex at) const { return mulAdd(beta, search.p[at], search.z[at]); }
};

/// All of an iteration's vector updates, its product with the matrix, and the new residual's norms.
struct Descend {
  Matrix matrix;
  Direction direction;
  double alpha;
  double* temperature;
  Search next;

  BRISANT_INLINE void operator()(int i, int j, int column, Sum& r_dot_z, Sum& r_dot_r) const {
    CellIndex at = matrix.columnStart(i, j, column);
    Window window(matrix.frame, direction, at);
    for (int left = matrix.cellsIn(column); left > 0; --left, at += matrix.frame.stride_z) {
      const Neighbourhood p = window.at(at);
      const double old_temperature = temperature[at];
      const double old_z = direction.search.z[at];
      const double mass = matrix.mass(at);
      const double diagonal = mass + matrix.laplacian_diagonal;
      const double z =
          mulAdd(-alpha * reciprocal(diagonal), mulAdd(mass, p.center, matrix.outflow(p)), old_z);
      temperature[at] = mulAdd(alpha, p.center, old_temperature);
      next.z[at] = z;
      next.p[at] = p.center;
      addResidual(z, diagonal, r_dot_z, r_dot_r);
    }
  }
};

/// Moves energy by the fluxes of the solved temperature, which conserves it whatever the tolerance.
struct MoveHeat {
  Matrix matrix;
  const double* temperature;
  StateView state;

  BRISANT_INLINE void operator()(int i, int j, int column, runtime::Partial<MergeSurveys>& partial) const {
    const SweepFrame& frame = matrix.frame;
    CellIndex at = matrix.columnStart(i, j, column);
    Window window(frame, temperature, at);
    Survey survey;
    for (int left = matrix.cellsIn(column); left > 0; --left, at += frame.stride_z) {
      Conserved<double> u = state.load(at);
      u[kEnergy] -= matrix.outflow(window.at(at));
      settle(u, StoredCell{state, at}, frame.gas, frame.signal_rate, survey);
      if (survey.floored_cells != 0) state.store(at, u);
      state.arrays[kEnergy][at] = u[kEnergy];
    }
    partial.add(survey);
  }
};

}  // namespace brisant::conduction
