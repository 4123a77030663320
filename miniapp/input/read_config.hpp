#pragma once

#include "input/config.hpp"
#include "input/document.hpp"

namespace brisant::input {

/// Needs a resolved document. Throws a Failure where keys are missing or contradict each other.
Config readConfig(const Document& document);

}  // namespace brisant::input
