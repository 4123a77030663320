// The program's one error path: throw a Failure, on any rank, and main does the rest.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace brisant {

enum class Status : std::uint8_t { Ok = 0, CheckFailed = 1, BadInput = 2, RunFailed = 3, Stopped = 75 };

class Failure : public std::runtime_error {
 public:
  Failure(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

/// Any exception but a Failure, such as the runtime's, is a failure while running.
inline Status statusOf(const std::exception& error) {
  const auto* failure = dynamic_cast<const Failure*>(&error);
  return failure != nullptr ? failure->status() : Status::RunFailed;
}

}  // namespace brisant
