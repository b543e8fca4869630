#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "dataset/schema.h"

namespace basisfit {

// How a program or a database may hold the cells that `predict` reads from a file.

/// The texts of a category, each with the number of its level.
struct LevelTexts {
  using Numbers = std::map<std::string, std::size_t>;

  /// A gap has the level that fills it, or else the number after that of a new level.
  Numbers exact;
  /// Those that match in any case, with their ASCII letters in lower case.
  Numbers caseless;
};
LevelTexts level_texts(const Schema& schema, const Input& input);

/// The empty text, NA and the like.
std::set<std::string> gap_words(const Schema& schema);
/// The numbers that stand for a gap, such as -9999.
std::vector<double> gap_numbers(const Schema& schema);

}  // namespace basisfit
