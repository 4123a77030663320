#pragma once

#include <brisant/reduce/reduction.hpp>

#include "hydro/gas.hpp"
#include "io/digest.hpp"

namespace brisant {

struct Totals {
  std::array<double, kVariables>
      conserved;  ///< Each correctly rounded sum over cells, times the cell volume.
  double min_density;
  double max_density;
  double min_pressure;
  double max_pressure;
};

/// Figures of the whole state, the same on every back end and split. Each is one pass over the
/// block and one MPI_Allreduce; both block.
class Diagnostics {
 public:
  Diagnostics(const Domain& domain, double gamma);

  Digest digest(const Field& state);
  Totals totals(const Field& state);

  using Sum = runtime::ExactSum;
  using Min = runtime::ReduceFunctorMin<double>;
  using Max = runtime::ReduceFunctorMax<double>;

 private:
  const Domain& domain_;
  IdealGas gas_;
  runtime::Reduction<Digest> digest_;
  runtime::Reduction<Sum, Sum, Sum, Sum, Sum, Min, Max, Min, Max> totals_;
};

}  // namespace brisant
