#include "problems/exact_riemann.hpp"

#include "problems/elementary.hpp"

namespace brisant {

ExactRiemann::ExactRiemann(const State& left, const State& right, double gamma)
    : left_(left), right_(right), gamma_(gamma) {
  const auto overshoots = [&](double pressure) {
    return slowing(left, pressure) + slowing(right, pressure) >= left.velocity - right.velocity;
  };
  // Bisection of the logarithm needs no first guess, and 64 halvings exhaust a double.
  double low = 1e-150;
  double high = 1e150;
  if (!overshoots(low)) {
    for (int halving = 0; halving < 64; ++halving) {
      star_pressure_ = std::sqrt(low * high);
      (overshoots(star_pressure_) ? high : low) = star_pressure_;
    }
  }
  left_star_velocity_ = left.velocity - slowing(left, star_pressure_);
  right_star_velocity_ = star_pressure_ > 0 ? left_star_velocity_ : right.velocity + slowing(right, 0);
}

ExactRiemann::State ExactRiemann::at(double speed) const {
  if (isLeft(speed)) return leftOfContact(left_, left_star_velocity_, speed);
  if (speed < right_star_velocity_) return {0, speed, 0};
  const auto mirrored = [](const State& state) {
    return State{state.density, -state.velocity, state.pressure};
  };
  return mirrored(leftOfContact(mirrored(right_), -right_star_velocity_, -speed));
}

double ExactRiemann::soundSpeed(const State& side) const {
  return std::sqrt(gamma_ * side.pressure / side.density);
}

double ExactRiemann::slowing(const State& side, double pressure) const {
  if (pressure > side.pressure) {
    const double mass_flux =
        std::sqrt(0.5 * side.density * ((gamma_ + 1) * pressure + (gamma_ - 1) * side.pressure));
    return (pressure - side.pressure) / mass_flux;
  }
  return 2 * soundSpeed(side) / (gamma_ - 1) *
         (power(pressure / side.pressure, (gamma_ - 1) / (2 * gamma_)) - 1);
}

ExactRiemann::State ExactRiemann::leftOfContact(const State& side, double star_velocity, double speed) const {
  const double c = soundSpeed(side);
  const double ratio = star_pressure_ / side.pressure;
  if (ratio > 1) {
    const double strength = (gamma_ + 1) * ratio + (gamma_ - 1);
    if (speed < side.velocity - c * std::sqrt(strength / (2 * gamma_))) return side;
    return {side.density * strength / ((gamma_ - 1) * ratio + (gamma_ + 1)), star_velocity, star_pressure_};
  }
  if (speed < side.velocity - c) return side;
  if (speed >= star_velocity - c * power(ratio, (gamma_ - 1) / (2 * gamma_)))
    return {side.density * power(ratio, 1 / gamma_), star_velocity, star_pressure_};
  const double fan_c = (2 * c + (gamma_ - 1) * (side.velocity - speed)) / (gamma_ + 1);
  const double density = side.density * power(fan_c / c, 2 / (gamma_ - 1));
  return {density, speed + fan_c, density * fan_c * fan_c / gamma_};
}

}  // namespace brisant
