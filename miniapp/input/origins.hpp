#pragma once

#include <map>
#include <string>

#include "support/failure.hpp"

namespace brisant::input {

/// Where each key of an input came from, so that a fault found at any stage names the file and line.
class Origins {
 public:
  Origins() = default;
  explicit Origins(std::string file) : file_(std::move(file)) {}

  /// `key` is a path such as "time.cfl" or "region[1].density".
  void noteLine(const std::string& key, std::uint32_t line) {
    places_[key] = file_ + ":" + std::to_string(line);
  }
  void noteOverride(const std::string& key) { places_[key] = file_ + ": --set"; }

  /// "file:line: key: problem". A key that was left out is placed at its section.
  Failure fault(const std::string& key, const std::string& problem) const {
    auto place = places_.find(key);
    if (place == places_.end()) place = places_.find(key.substr(0, key.find('.')));
    return {Status::BadInput, (place == places_.end() ? file_ : place->second) + ": " + key + ": " + problem};
  }

  const std::string& file() const { return file_; }

 private:
  std::string file_;
  std::map<std::string, std::string> places_;
};

}  // namespace brisant::input
