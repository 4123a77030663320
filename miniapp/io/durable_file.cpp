#include "io/durable_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <brisant/comm/placement.hpp>
#include <cerrno>
#include <cstring>
#include <random>

#include "support/together.hpp"

namespace brisant {
namespace {

/// Unique, because a rank killed inside Open MPI's I/O can leave a lock named after the file.
std::string uniqueName() {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}", PartialFile::kPrefix, random(), random());
}

}  // namespace

PosixFile::PosixFile(const std::filesystem::path& path, int flags, const std::filesystem::path& shown_as)
    : shown_as_(shown_as.empty() ? path : shown_as),
      descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
}

PosixFile::~PosixFile() { close(descriptor_); }

void PosixFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail();
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void PosixFile::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail();  // EINVAL: nothing there to sync
}

void PosixFile::requireRoom(std::int64_t bytes) const {
  // Not every file system can tell; reading the file back catches what this misses.
  if (fallocate(descriptor_, 0, 0, bytes) != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    fail();
  if (ftruncate(descriptor_, 0) != 0) fail();
}

void PosixFile::fail() const {
  throw runFailure("cannot write {}: {}", shown_as_.string(), std::strerror(errno));
}

PartialFile::PartialFile(const std::filesystem::path& destination)
    : destination_(destination),
      path_(std::filesystem::absolute(destination).parent_path() / uniqueName()),
      file_(path_, O_WRONLY | O_CREAT | O_EXCL, destination) {}

PartialFile::~PartialFile() { unlink(path_.c_str()); }

void PartialFile::publish() const {
  file_.sync();
  std::error_code error;
  std::filesystem::rename(path_, destination_, error);
  if (error) throw runFailure("cannot write {}: {}", destination_.string(), error.message());
  PosixFile(path_.parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void requireWritable(const std::filesystem::path& path) {
  if (!path.has_filename() || std::filesystem::is_directory(path))
    throw badInput("'{}' does not name a file", path.string());
  std::error_code ignored;  // the trial below names the cause
  std::filesystem::create_directories(path.parent_path(), ignored);
  const PartialFile trial(path);
}

void requireShared(const runtime::Communicator& ranks, const std::filesystem::path& path, int flags,
                   const std::filesystem::path& shown_as) {
  together(ranks, [&] {
    const int descriptor = open(path.c_str(), flags | O_CLOEXEC);
    if (descriptor < 0) {
      const std::string cause = std::strerror(errno);
      throw runFailure("rank {} on {} cannot open {} ({}); all ranks need it on a shared file system",
                       ranks.rank(), runtime::hostName(), shown_as.string(), cause);
    }
    close(descriptor);
  });
}

void writeWhole(const std::filesystem::path& path, std::string_view text) {
  const PartialFile partial(path);
  partial.file().write(text);
  partial.publish();
}

}  // namespace brisant
