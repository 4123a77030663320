// Files that appear under their names only when they are whole and on the disk.
#pragma once

#include <brisant/comm/communicator.hpp>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace brisant {

/// Owns a file descriptor. A failure throws a Failure that names the file and the system's cause.
class PosixFile {
 public:
  /// `shown_as` is the name for messages, if it is not `path`.
  PosixFile(const std::filesystem::path& path, int flags, const std::filesystem::path& shown_as = {});
  ~PosixFile();
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;

  int descriptor() const { return descriptor_; }
  void write(std::string_view bytes) const;
  void sync() const;
  /// Throws unless the disk, the quota and the size limit allow a file of this size.
  void requireRoom(std::int64_t bytes) const;

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path shown_as_;
  int descriptor_;
};

/// A file being written under a hidden name. Unless it is published, it is removed.
class PartialFile {
 public:
  static constexpr std::string_view kPrefix = ".partial-";

  explicit PartialFile(const std::filesystem::path& destination);
  ~PartialFile();
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  const PosixFile& file() const { return file_; }
  /// Syncs it, renames it over the destination, and syncs the folder.
  void publish() const;

 private:
  std::filesystem::path destination_;
  std::filesystem::path path_;
  PosixFile file_;
};

/// Makes the file's folder, and throws unless the file could be written there. For use before long work.
void requireWritable(const std::filesystem::path& path);

/// Throws a Failure, naming the rank, unless each can open the file that rank 0 has. Collective.
void requireShared(const runtime::Communicator& ranks, const std::filesystem::path& path, int flags,
                   const std::filesystem::path& shown_as);

/// Replaces a file's contents in one step.
void writeWhole(const std::filesystem::path& path, std::string_view text);

}  // namespace brisant
