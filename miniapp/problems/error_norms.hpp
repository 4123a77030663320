#pragma once

#include <string>
#include <utility>
#include <vector>

#include "mesh/field.hpp"
#include "problems/exact_solution.hpp"

namespace brisant {

/// How far a state is from a solution, under the names of the limits in [reference]. Cells are compared
/// at their centres, and only where the solution holds. Collective; the same bits on any split.
std::vector<std::pair<std::string, double>> errorNorms(const ExactSolution& solution, double time,
                                                       double gamma, const Domain& domain,
                                                       const Field& state);

}  // namespace brisant
