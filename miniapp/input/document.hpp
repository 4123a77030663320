// An input as TOML: parsed, overridden, then checked against the schema key by key.
#pragma once

#include <toml++/toml.h>

#include "input/origins.hpp"
#include "input/schema.hpp"
#include "support/errors.hpp"

namespace brisant::input {

struct Document {
  toml::table table;
  Origins origins;
};

/// All of these throw a Failure for bad input.
Document parseDocument(const std::string& text, const std::string& file);

/// `assignment` is "section.key=value" or "region[1].key=value".
void applyOverride(Document& document, const std::string& assignment);

/// The same input with every default written out and every value in its one canonical form.
Document resolve(const Document& document);

struct Difference {
  std::string key;
  Effect effect;
  std::string first;  ///< Both as TOML, or "unset".
  std::string second;
};

/// Needs resolved tables.
std::vector<Difference> differences(const toml::table& first, const toml::table& second);

/// A value on one line, with the fewest digits that give each real back.
std::string toText(const toml::node& node);
/// A resolved table as a file, in the schema's order.
std::string toText(const toml::table& resolved);

}  // namespace brisant::input
