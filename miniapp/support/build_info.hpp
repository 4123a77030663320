#pragma once

#include <string>
#include <utility>
#include <vector>

namespace brisant {

const char* version();

/// What this program was built from and with, as names and values.
std::vector<std::pair<std::string, std::string>> buildInfo();
std::string buildInfoAsJson();

}  // namespace brisant
