#include "io/output_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <regex>

#include "support/console.hpp"
#include "support/errors.hpp"

namespace brisant {
namespace {

const char* stem(OutputFolder::Kind kind) {
  return kind == OutputFolder::Kind::Snapshot ? "snapshot" : "checkpoint";
}

}  // namespace

OutputFolder::Path OutputFolder::numbered(Kind kind, std::int64_t step) const {
  return path_ / fmt::format("{}_{:08}.vtkhdf", stem(kind), step);
}

std::vector<OutputFolder::Path> OutputFolder::entries() const {
  std::error_code error;
  const std::filesystem::directory_iterator first(path_, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    throw runFailure("cannot use {} as the output folder: {}", path_.string(), error.message());
  }
  return {begin(first), end(first)};
}

std::vector<OutputFolder::Numbered> OutputFolder::list(Kind kind) const {
  const std::regex pattern(std::string(stem(kind)) + R"(_(\d{8,18})\.vtkhdf)");
  std::vector<Numbered> files;
  for (const Path& path : entries()) {
    const std::string name = path.filename();
    if (std::smatch parts; std::regex_match(name, parts, pattern))
      files.push_back({std::stoll(parts[1]), path});
  }
  std::ranges::sort(files, {}, &Numbered::step);
  return files;
}

std::vector<OutputFolder::Path> OutputFolder::results() const {
  std::vector<Path> paths;
  for (const Kind kind : {Kind::Snapshot, Kind::Checkpoint}) {
    for (const Numbered& file : list(kind)) paths.push_back(file.path);
  }
  for (const Path& path : {final(), series(), history(), report()}) {
    if (std::filesystem::exists(path)) paths.push_back(path);
  }
  return paths;
}

void OutputFolder::claim() {
  if (lock_) return;
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (error) throw runFailure("cannot make the output folder {}: {}", path_.string(), error.message());

  lock_ = std::make_unique<PosixFile>(path_ / ".lock", O_RDWR | O_CREAT, path_);
  if (flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) throw badInput("another run is using the output folder {}", path_.string());
    warn(fmt::format("cannot lock {} ({}), so nothing stops two runs from sharing it", path_.string(),
                     std::strerror(errno)));
  }
  for (const Path& path : entries()) {  // left by a run that was killed while it wrote
    if (path.filename().string().starts_with(PartialFile::kPrefix)) std::filesystem::remove(path);
  }
}

void OutputFolder::pruneCheckpoints(std::int64_t step, std::int64_t keep) const {
  std::vector<Numbered> files = list(Kind::Checkpoint);
  std::erase_if(files, [&](const Numbered& file) { return file.step > step; });
  for (std::int64_t index = 0; index < std::ssize(files) - keep; ++index)
    std::filesystem::remove(files[index].path);
}

}  // namespace brisant
