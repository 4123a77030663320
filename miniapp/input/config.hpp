// A validated input. schema.cpp describes each key.
#pragma once

#include <brisant/memory/memory_resource.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "input/origins.hpp"
#include "mesh/mesh.hpp"

namespace brisant {

struct TimeConfig {
  double end;              ///< Infinite if unset.
  std::int64_t max_steps;  ///< The largest integer if unset.
  double cfl;
  double max_dt;  ///< Infinite if unset.
};

enum class Shape : std::uint8_t { All, Box, Sphere };

struct Region {
  Shape shape;
  Real3 lower;
  Real3 upper;
  Real3 center;
  double radius;
  double density;
  Real3 velocity;
  double pressure;  ///< Zero when `energy` is given, and the other way round.
  double energy;
};

enum class Problem : std::uint8_t {
  SoundWave,
  TaylorGreen,
  Vortex,
  KelvinHelmholtz,
  Noh,
  DecayingMode,
  Gaussian
};

/// Exactly one of the regions, the problem and the file is given.
struct InitialConfig {
  std::vector<Region> regions;
  std::optional<Problem> problem;
  std::optional<double> amplitude;
  std::optional<double> width;
  std::filesystem::path file;
};

/// The ways to compute a step. All give the same bits.
enum class HydroKernel : std::uint8_t { Auto, Tiled, Avx512, Avx2, Portable };
inline constexpr std::array kHydroKernelNames{"auto", "tiled", "avx512", "avx2", "portable"};

struct HydroConfig {
  bool enabled;
  HydroKernel kernel;
};

struct ConductionConfig {
  double conductivity;
  double tolerance;
  std::int64_t max_iterations;
};

enum class Derived : std::uint8_t { VelocityX, VelocityY, VelocityZ, Pressure, Temperature };
inline constexpr std::array kDerivedNames{"velocity_x", "velocity_y", "velocity_z", "pressure",
                                          "temperature"};

struct OutputConfig {
  bool final;
  std::optional<std::int64_t> every_steps;
  std::optional<double> every_time;
  std::int64_t history_steps;
  std::vector<Derived> derived;
  bool background;
};

struct CheckpointConfig {
  std::optional<std::int64_t> every_steps;
  std::optional<double> every_seconds;
  std::int64_t keep;
  std::optional<double> reserve_seconds;
};

struct MemoryConfig {
  runtime::MemoryResource fields;
  bool pool;
  std::optional<std::int64_t> pool_cap_bytes;
  bool oversubscribe;
};

enum class HaloChoice : std::uint8_t { Auto, Staged, Direct };

struct ParallelConfig {
  std::optional<Int3> ranks;
  HaloChoice halo;
  bool overlap;
  bool self_messages;
};

enum class Solution : std::uint8_t { Riemann, Sedov, Noh, SoundWave, Vortex, DecayingMode, Gaussian };

struct ReferenceConfig {
  std::optional<std::string> digest;
  std::optional<Solution> solution;
  std::map<std::string, double> limits;  ///< The most that each error may be, by its name.

  bool checksAnything() const { return digest || !limits.empty(); }
};

struct Config {
  Mesh mesh;
  double gamma;
  TimeConfig time;
  InitialConfig initial;
  HydroConfig hydro;
  std::optional<ConductionConfig> conduction;
  OutputConfig output;
  CheckpointConfig checkpoint;
  std::map<std::string, std::string> io_hints;
  MemoryConfig memory;
  ParallelConfig parallel;
  ReferenceConfig reference;

  std::string resolved;  ///< The whole input as TOML, defaults included.
  std::string stored;    ///< The same less [parallel], for snapshots: they bear no trace of the split.
  std::vector<std::string> notices;  ///< What the user should be told about how it was read.
  input::Origins origins;

  /// Whether the state is copied to the host to be written while the run goes on.
  bool writesInBackground() const {
    return output.background &&
           (output.every_steps || output.every_time || checkpoint.every_steps || checkpoint.every_seconds);
  }
};

}  // namespace brisant
