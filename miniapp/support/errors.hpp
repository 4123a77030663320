// Failures with formatted messages. Not for .cu files: nvcc cannot compile fmt 9's format checks.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "support/failure.hpp"

namespace brisant {

/// Bad usage or input. Nothing has been written.
template <class... Arguments>
Failure badInput(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return {Status::BadInput, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

template <class... Arguments>
Failure runFailure(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return {Status::RunFailed, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

}  // namespace brisant
