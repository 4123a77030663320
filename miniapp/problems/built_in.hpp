// The built-in problems. Each is a functor from a position to primitive variables, and those that
// take a time are their own exact solution.
#pragma once

#include "hydro/gas.hpp"
#include "input/config.hpp"
#include "problems/elementary.hpp"
#include "problems/geometry.hpp"

namespace brisant {

/// A linear sound wave in gas of unit density and sound speed. One wavelength fits along each active
/// axis, so it runs obliquely to the mesh.
struct SoundWave {
  Mesh mesh;
  double gamma;
  double amplitude;

  BRISANT_INLINE Primitive<double> operator()(const Real3& position, double time = 0) const {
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

/// An isentropic vortex about the z axis. It starts in the middle of the box, and gas of unit density
/// and pressure carries it along at velocity (1, 1, 0).
struct Vortex {
  Mesh mesh;
  double gamma;
  double amplitude;
  double width;

  BRISANT_INLINE Primitive<double> operator()(const Real3& position, double time = 0) const {
    const Real3 at = fractionsOf(mesh, position);
    double offset[2];  // in widths, from the vortex's nearest periodic image
    for (int axis = 0; axis < 2; ++axis) {
      const double turns = at[axis] - 0.5 - time / mesh.length(axis);
      offset[axis] = (turns - ::rint(turns)) * mesh.length(axis) / width;
    }
    const double spin =
        amplitude / (2 * kPi) * exponential(0.5 * (1 - offset[0] * offset[0] - offset[1] * offset[1]));
    const double temperature = 1 - (gamma - 1) / (2 * gamma) * spin * spin;
    const double density = power(temperature, 1 / (gamma - 1));
    return {{density, 1 - spin * offset[1], 1 + spin * offset[0], 0, density * temperature}};
  }
};

/// A band of twice the density, over the middle half of y, slides along x through gas that moves the
/// other way. The amplitude is that of a velocity along y, with two wavelengths along x.
struct KelvinHelmholtz {
  Mesh mesh;
  double amplitude;
  double width;

  BRISANT_INLINE Primitive<double> operator()(const Real3& position) const {
    const Real3 at = fractionsOf(mesh, position);
    const double depth = (0.25 - magnitude(at[1] - 0.5)) * mesh.length(1) / width;  // into the band
    const double tail = exponential(-2 * magnitude(depth));
    const double inside = (depth > 0 ? 1 : tail) / (1 + tail);  // (1 + tanh(depth)) / 2
    const double ripple = amplitude * sinTurns(2 * at[0]) * exponential(-depth * depth / 16);
    return {{1 + inside, inside - 0.5, ripple, 0, 2.5}};
  }
};

/// Cold gas of unit density falls towards the origin at the speed `amplitude`: on a plane, an axis or
/// a point, in one, two or three dimensions.
struct Noh {
  Mesh mesh;
  double gamma;
  double amplitude;

  BRISANT_INLINE Primitive<double> operator()(const Real3& position, double time = 0) const {
    const Real3 offset = offsetFrom({0, 0, 0}, position, mesh);
    const double radius = lengthOf(offset);
    const double fall = amplitude * time;
    double density = 1;
    if (radius < 0.5 * (gamma - 1) * fall) {
      for (int d = 0; d < mesh.dimensions(); ++d) density *= (gamma + 1) / (gamma - 1);
      return {{density, 0, 0, 0, 0.5 * (gamma - 1) * density * amplitude * amplitude}};
    }
    const double cold = 1e-6 * amplitude * amplitude;
    if (radius == 0) return {{1, 0, 0, 0, cold}};
    for (int d = 1; d < mesh.dimensions(); ++d) density *= 1 + fall / radius;
    const double rate = -amplitude / radius;
    return {{density, rate * offset[0], rate * offset[1], rate * offset[2], cold * power(density, gamma)}};
  }
};

/// Gas at rest and of unit density, whose temperature is 1 plus one period of a cosine along each
/// active axis. That suits periodic and insulating walls alike.
struct DecayingMode {
  Mesh mesh;
  double diffusivity;
  double amplitude;

  BRISANT_INLINE Primitive<double> operator()(const Real3& position, double time = 0) const {
    const Real3 at = fractionsOf(mesh, position);
    double mode = amplitude;
    for (int axis = 0; axis < 3; ++axis) {
      const double k = mesh.active(axis) ? 2 * kPi / mesh.length(axis) : 0;
      mode *= cosTurns(at[axis]) * exponential(-diffusivity * time * k * k);
    }
    return {{1, 0, 0, 0, 1 + mode}};
  }
};

/// Gas at rest and of unit density, whose temperature is 1 plus a Gaussian in the middle of the box.
/// There its periodic images are also its mirror images, so it suits every kind of wall.
struct Gaussian {
  Mesh mesh;
  double diffusivity;
  double amplitude;
  double width;  ///< The standard deviation at time 0.

  BRISANT_INLINE Primitive<double> operator()(const Real3& position, double time = 0) const {
    const Real3 at = fractionsOf(mesh, position);
    const double spread = squareRoot(width * width + 2 * diffusivity * time);
    double bump = amplitude;
    for (int axis = 0; axis < 3; ++axis) {
      if (mesh.active(axis)) bump *= width / spread * withImages(at[axis] - 0.5, spread / mesh.length(axis));
    }
    return {{1, 0, 0, 0, 1 + bump}};
  }

  /// The sum of Gaussians of unit height, one at each integer.
  BRISANT_INLINE static double withImages(double x, double deviation) {
    if (deviation > 2) return squareRoot(2 * kPi) * deviation;  // flat, to 1e-34
    const int reach = 1 + static_cast<int>(9 * deviation);      // the rest are under 1e-17
    double sum = 0;
    for (int image = -reach; image <= reach; ++image) {
      const double distance = (x - image) / deviation;
      sum += exponential(-0.5 * distance * distance);
    }
    return sum;
  }
};

/// Calls `use` with the functor for initial.problem, which must be set.
template <class Use>
void withProblem(const Config& config, const Use& use) {
  const Mesh& mesh = config.mesh;
  const double gamma = config.gamma;
  const double diffusivity = config.conduction ? (gamma - 1) * config.conduction->conductivity : 0;
  const auto amplitude = [&](double usual) { return config.initial.amplitude.value_or(usual); };
  const auto width = [&](double usual) { return config.initial.width.value_or(usual); };
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  switch (*config.initial.problem) {
    case Problem::SoundWave: return use(SoundWave{mesh, gamma, amplitude(1e-6)});
    case Problem::TaylorGreen: return use(TaylorGreen{mesh, gamma, amplitude(0.5)});
    case Problem::Vortex: return use(Vortex{mesh, gamma, amplitude(5), width(shortestSide(mesh, 2) / 16)});
    case Problem::KelvinHelmholtz:
      return use(KelvinHelmholtz{mesh, amplitude(0.01), width(mesh.length(1) / 80)});
    case Problem::Noh: return use(Noh{mesh, gamma, amplitude(1)});
    case Problem::DecayingMode: return use(DecayingMode{mesh, diffusivity, amplitude(0.5)});
    case Problem::Gaussian:
      return use(Gaussian{mesh, diffusivity, amplitude(1), width(shortestSide(mesh) / 16)});
  }
}

/// Throws a Failure if initial.problem does not suit its parameters or the mesh.
void checkProblem(const Config& config);

}  // namespace brisant
