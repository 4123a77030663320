#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "io/durable_file.hpp"

namespace brisant {

/// A run's folder and the names in it. Only rank 0 calls the functions that touch the disk.
class OutputFolder {
 public:
  using Path = std::filesystem::path;
  enum class Kind : std::uint8_t { Snapshot, Checkpoint };

  struct Numbered {
    std::int64_t step;
    Path path;
  };

  explicit OutputFolder(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }
  Path numbered(Kind kind, std::int64_t step) const;
  Path final() const { return path_ / "final.vtkhdf"; }
  Path series() const { return path_ / "snapshots.vtkhdf.series"; }
  Path history() const { return path_ / "history.csv"; }
  Path report() const { return path_ / "report.json"; }

  /// By rising step.
  std::vector<Numbered> list(Kind kind) const;
  /// Every file that a run has left here. Other files are never touched.
  std::vector<Path> results() const;

  /// Makes the folder and locks it until this process ends, however it ends. Throws a Failure if
  /// another run holds it. It may be called again.
  void claim();
  /// Removes all but the newest `keep` of the checkpoints up to `step`.
  void pruneCheckpoints(std::int64_t step, std::int64_t keep) const;

 private:
  std::vector<Path> entries() const;

  Path path_;
  std::unique_ptr<PosixFile> lock_;
};

}  // namespace brisant
