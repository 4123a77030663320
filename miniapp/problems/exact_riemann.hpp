#pragma once

namespace brisant {

/// The exact solution for two uniform gases that meet at x = 0 at time 0, vacuum included.
class ExactRiemann {
 public:
  struct State {
    double density;
    double velocity;
    double pressure;
  };

  ExactRiemann(const State& left, const State& right, double gamma);

  /// The state at x / t = `speed`. In a vacuum, density and pressure are 0 and the velocity is `speed`.
  State at(double speed) const;
  /// Whether the gas at x / t = `speed` came from the left.
  bool isLeft(double speed) const { return speed < left_star_velocity_; }

 private:
  double soundSpeed(const State& side) const;
  /// How much the wave that brings a side to `pressure` slows it, measured towards the other side.
  double slowing(const State& side, double pressure) const;
  State leftOfContact(const State& side, double star_velocity, double speed) const;

  State left_;
  State right_;
  double gamma_;
  double star_pressure_ = 0;
  double left_star_velocity_;  ///< The two differ only across a vacuum.
  double right_star_velocity_;
};

}  // namespace brisant
