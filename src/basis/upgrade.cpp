#include "basis/upgrade.h"

#include <algorithm>

namespace basisfit {
namespace {

/// Release 1.0.0 recorded no notations, and took Na and Null for missing in columns of text too.
void upgrade_to_2(Json& document) {
  if (document.at("target").contains("notation")) return;
  document["target"]["notation"] = Json::object();
  for (const char* word : {"NA", "NaN", "null"}) document.at("missing_words").push_back(word);
}

/// Until then, . and \N were levels like any other.
void upgrade_to_3(Json& document, const Json& groups) {
  for (const char* word : {".", "\\N"}) {
    const auto has_it = [&](const Json& texts) {
      return std::count(texts.begin(), texts.end(), word) > 0;
    };
    const auto has_as_level = [&](const Json& input) {
      return input.contains("levels") && has_it(input.at("levels"));
    };
    const Json& inputs = document.at("inputs");
    if (std::any_of(inputs.begin(), inputs.end(), has_as_level) ||
        std::any_of(groups.begin(), groups.end(), has_it))
      document["level_words"].push_back(word);
  }
}

}  // namespace

void upgrade(Json& document, int version, const Json& groups) {
  if (!document.contains("target")) return;  // A summary of no rows.
  if (version < 3) upgrade_to_2(document);   // Merging kept that lack in files of version 2.
  if (version < 3) upgrade_to_3(document, groups);
}

Json upgraded_fit(Json shared, const Json& own) {
  shared.update(own);
  return shared;
}

}  // namespace basisfit
