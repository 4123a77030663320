#pragma once

#include "mesh/split.hpp"

namespace brisant {

/// The split with the shortest step, by a model of the sweep and its messages. The sweep loses most to
/// short rows, less to few planes, and little to few rows. Nothing if every split starves an axis.
std::optional<Split> quickestSplit(const Mesh& mesh, int ranks);

}  // namespace brisant
