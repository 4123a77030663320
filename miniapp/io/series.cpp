#include "io/series.hpp"

#include "io/snapshot_format.hpp"
#include "support/console.hpp"
#include "support/json.hpp"

namespace brisant {

Series::Series(const OutputFolder& folder, std::int64_t last_step) : folder_(folder) {
  for (const auto& [step, path] : folder.list(OutputFolder::Kind::Snapshot)) {
    if (step > last_step) break;
    try {
      times_[step] = readHeader(hdf5::openForReading(path), path).progress.time;
    } catch (const hdf5::Error& error) {
      warn(fmt::format("{} is damaged, and is left out of the series: {}", path.string(), error.what()));
    }
  }
  if (!times_.empty() || std::filesystem::exists(folder.series())) write();
}

void Series::add(const Progress& progress) {
  times_[progress.step] = progress.time;
  write();
}

void Series::write() const {
  Json files = Json::array();
  for (const auto& [step, time] : times_) {
    files.push_back(
        {{"name", folder_.numbered(OutputFolder::Kind::Snapshot, step).filename().string()}, {"time", time}});
  }
  writeWhole(folder_.series(), toText({{"file-series-version", "1.0"}, {"files", files}}));
}

}  // namespace brisant
