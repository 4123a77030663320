#include "problems/exact_sedov.hpp"

#include <algorithm>

#include "problems/elementary.hpp"

namespace brisant {
namespace {

/// Linear interpolation and the trapezoid rule are then good to about 1e-6.
constexpr int kSamples = 4096;

}  // namespace

ExactSedov::ExactSedov(int dimensions, double gamma, double density, double energy)
    : dimensions_(dimensions), gamma_(gamma), density_(density) {
  profile_.reserve(kSamples + 1);
  profile_.push_back({0, {0, 0, sample(1e-9).state.pressure}});
  for (int index = 1; index <= kSamples; ++index) profile_.push_back(sample(1.0 * index / kSamples));

  // The energy of a blast whose radius is 1 at time 1 fixes the scale.
  const State shock = behindShock(2 / (dimensions_ + 2));
  const auto energyPerRadius = [&](const Sample& at) {
    const double surface = dimensions == 1   ? 2
                           : dimensions == 2 ? 2 * kPi * at.radius
                                             : 4 * kPi * at.radius * at.radius;
    const double speed = shock.velocity * at.state.velocity;
    return surface * (0.5 * shock.density * at.state.density * speed * speed +
                      shock.pressure * at.state.pressure / (gamma - 1));
  };
  double unit_energy = 0;
  for (std::size_t index = 1; index < profile_.size(); ++index) {
    const Sample& inner = profile_[index - 1];
    const Sample& outer = profile_[index];
    unit_energy += 0.5 * (energyPerRadius(inner) + energyPerRadius(outer)) * (outer.radius - inner.radius);
  }
  radius_at_unit_time_ = power(energy / unit_energy, 1 / (dimensions_ + 2));
}

double ExactSedov::shockRadius(double time) const {
  return radius_at_unit_time_ * power(time, 2 / (dimensions_ + 2));
}

ExactSedov::State ExactSedov::at(double radius, double time) const {
  const double front = shockRadius(time);
  const auto outer =
      std::ranges::upper_bound(profile_.begin() + 1, profile_.end() - 1, radius / front, {}, &Sample::radius);
  const Sample& inner = *(outer - 1);
  const double weight = (radius / front - inner.radius) / (outer->radius - inner.radius);
  const State shock = behindShock(2 / (dimensions_ + 2) * front / time);
  const auto value = [&](double State::* member) {
    return shock.*member * (inner.state.*member + weight * (outer->state.*member - inner.state.*member));
  };
  return {value(&State::density), value(&State::velocity), value(&State::pressure)};
}

/// The closed form is a product of powers of four factors, each linear in v = u t / r and 1 at the
/// shock. The second vanishes at the centre; the parameter is the power of it that goes as the radius.
ExactSedov::Sample ExactSedov::sample(double parameter) const {
  const double n = dimensions_;
  const double g = gamma_;
  const double radius_power = (g - 1) / (2 * (g - 1) + n);
  const double density_power = n / (2 * (g - 1) + n);
  const double steepness = (2 + n * (g - 1)) / 2;
  const double third_power =
      (n + 2) * g / (2 * steepness) * (2 * n * (2 - g) / (g * (n + 2) * (n + 2)) + radius_power);
  const double compression = (g + 1) / (g - 1);

  const double second = power(parameter, 1 / radius_power);
  const double v = (1 + second / compression) * 2 / ((n + 2) * g);
  const double shock_v = 4 / ((n + 2) * (g + 1));
  const double first = v / shock_v;
  const double third = (1 - steepness * v) / (1 - steepness * shock_v);
  const double fourth = compression * (1 - (n + 2) * v / 2);

  const double radius = parameter * power(first, -2 / (n + 2)) * power(third, -third_power);
  const double shared = power(third, (n + 2) * third_power / (2 - g)) * power(fourth, -2 / (2 - g));
  return {radius,
          {power(parameter, density_power / radius_power) * shared, first * radius,
           power(first, 2 * n / (n + 2)) * power(third, -2 * third_power) * fourth * shared}};
}

ExactSedov::State ExactSedov::behindShock(double shock_speed) const {
  const double velocity = 2 * shock_speed / (gamma_ + 1);
  return {density_ * (gamma_ + 1) / (gamma_ - 1), velocity, density_ * shock_speed * velocity};
}

}  // namespace brisant
