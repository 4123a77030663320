// The built-in problems. Each is a functor from a position to primitive variables.
#pragma once

#include "hydro/gas.hpp"
#include "input/config.hpp"
#include "problems/elementary.hpp"

namespace brisant {

/// A position as fractions of the box; zero on an axis that is switched off.
BRISANT_INLINE Real3 fractionsOf(const Mesh& mesh, const Real3& position) {
  Real3 fractions{};
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.active(axis)) fractions[axis] = (position[axis] - mesh.lower[axis]) / mesh.length(axis);
  }
  return fractions;
}

/// A linear sound wave in gas of unit density and sound speed. One wavelength fits along each active
/// axis, so it runs obliquely to the mesh.
struct SoundWave {
  static constexpr double kDefaultAmplitude = 1e-6;
  Mesh mesh;
  double gamma;
  double amplitude;
  double time = 0;

  BRISANT_INLINE Primitive<double> operator()(const Real3& position) const {
    Real3 k{};
    for (int axis = 0; axis < 3; ++axis) k[axis] = mesh.active(axis) ? 1 / mesh.length(axis) : 0;
    const double frequency = squareRoot(k[0] * k[0] + k[1] * k[1] + k[2] * k[2]);
    const Real3 at = fractionsOf(mesh, position);
    const double wave = amplitude * sinTurns(at[0] + at[1] + at[2] - frequency * time);
    return {{1 + wave, wave * k[0] / frequency, wave * k[1] / frequency, wave * k[2] / frequency,
             1 / gamma + wave}};
  }
};

/// The Taylor-Green vortex in gas of unit density and sound speed, so the amplitude is its Mach number.
struct TaylorGreen {
  static constexpr double kDefaultAmplitude = 0.5;
  Mesh mesh;
  double gamma;
  double amplitude;

  BRISANT_INLINE Primitive<double> operator()(const Real3& position) const {
    const Real3 at = fractionsOf(mesh, position);
    const double speed = amplitude * cosTurns(at[2]);
    const double swirl = (cosTurns(2 * at[0]) + cosTurns(2 * at[1])) * (cosTurns(2 * at[2]) + 2);
    return {{1, speed * sinTurns(at[0]) * cosTurns(at[1]), -speed * cosTurns(at[0]) * sinTurns(at[1]), 0,
             1 / gamma + amplitude * amplitude * swirl / 16}};
  }
};

template <class State>
State make(const Config& config) {
  return {config.mesh, config.gamma, config.initial.amplitude.value_or(State::kDefaultAmplitude)};
}

}  // namespace brisant
