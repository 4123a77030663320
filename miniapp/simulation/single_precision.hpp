// What a run in single precision has to know of a float's range and round-off.
#pragma once

#include <string>

#include "input/config.hpp"
#include "state/cell_stats.hpp"

namespace brisant {

/// The units that leave an initial state and the inlets the most room within the floors' Limits. Throws a
/// Failure if floats cannot hold them.
Units chooseUnits(const Config& config, StateRange range);

/// A warning if the state is so near the least float that gas cannot thin out far before it is floored; else
/// empty.
std::string nearFloorWarning(const StateRange& range);

/// Throws as chooseUnits would, for the inlets and for the regions that give a pressure. It paints no state.
void requireInputFitsFloats(const Config& config);

/// The largest values that a cell may have, to follow "beyond".
std::string describeCeilings(const Units& units);

/// Looking for drowned cells costs about a step.
inline constexpr int kStepsBetweenLooks = 256;

/// A warning if some cell's internal energy has few bits left beside its kinetic energy; else empty.
std::string drowningWarning(const StateRange& range, std::int64_t step);

}  // namespace brisant
