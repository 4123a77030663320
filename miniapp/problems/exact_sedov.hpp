#pragma once

#include <vector>

namespace brisant {

/// Sedov's similarity solution for a blast in cold, uniform gas: from a plane, a line or a point.
class ExactSedov {
 public:
  /// The closed form is singular at gamma = 2, and towards 1 its shell is too thin for the table.
  static constexpr double kLeastGamma = 1.1;
  static constexpr double kGreatestGamma = 1.9;

  struct State {
    double density;
    double velocity;  ///< Outwards.
    double pressure;
  };

  /// `energy` is the whole blast's: per unit of area in one dimension, and of length in two.
  ExactSedov(int dimensions, double gamma, double density, double energy);

  double shockRadius(double time) const;
  /// Needs a radius under the shock's.
  State at(double radius, double time) const;

 private:
  /// A radius and the state there, as fractions of their values just behind the shock.
  struct Sample {
    double radius;
    State state;
  };

  Sample sample(double parameter) const;
  State behindShock(double shock_speed) const;

  double dimensions_;
  double gamma_;
  double density_;
  std::vector<Sample> profile_;  ///< From the centre to the shock.
  double radius_at_unit_time_;
};

}  // namespace brisant
