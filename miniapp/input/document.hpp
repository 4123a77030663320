// An input as TOML: parsed, overridden, then checked against the schema key by key.
#pragma once

#define TOML_FLOAT_CHARCONV 1  // print 0.8, not 0.80000000000000004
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

/// A value on one line, or a whole table as a file.
std::string toText(const toml::node& node);

}  // namespace brisant::input
