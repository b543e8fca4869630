#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <cmath>
#include "io/source.h"
#include "support/error.h"

namespace basisfit {

// What model and summary files need of JSON and MessagePack.

using Json = nlohmann::ordered_json;

/// How a file spells the values of an enum.
template <class Enum, std::size_t kCount>
using EnumNames = std::array<std::pair<Enum, std::string_view>, kCount>;

template <class Enum, std::size_t kCount>
std::string_view name_in(const EnumNames<Enum, kCount>& names, Enum value) {
  return std::ranges::find(names, value, &std::pair<Enum, std::string_view>::first)->second;
}

/// The value that `object` names at `key`.
template <class Enum, std::size_t kCount>
Enum named_in(const EnumNames<Enum, kCount>& names, const Json& object, const std::string& key) {
  for (const auto& [value, name] : names) {
    if (name == object.at(key).get<std::string>()) return value;
  }
  throw Error('"' + key + "\" is not valid");
}

/// An error about the field `key`, unless the condition holds.
void require_valid(bool condition, const std::string& key);

/// The list of that name, or an empty one.
inline const Json& list_at(const Json& object, std::string_view key) {
  static const Json none = Json::array();
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

/// What is not finite is written as null.
inline double number_or_nan(const Json& value) {
  return value.is_null() ? NAN : value.get<double>();
}

/// All bytes of a model or summary file.
std::string read_whole(Source& source);

/// Parses JSON or MessagePack, and refuses nesting deeper than any of our files has.
Json parse_document(std::string_view bytes, Json::input_format_t format);

/// What went wrong in reading a document, short and safe to show.
std::string reason_of(const std::exception& fault);

/// Refuses a `kind` of file whose version is newer than `supported`.
void require_version(const Json& version, int supported, const std::string& file,
                     const std::string& kind);

}  // namespace basisfit
