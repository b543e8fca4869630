#pragma once

#include <array>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/read_options.h"

namespace basisfit {

inline constexpr std::array<std::string_view, 9> kDefaultMissingWords{
    "NA", "N/A", "NaN", "-NaN", "null", "?", "#N/A", ".", "\\N"};

/// The words that stand for no value: the default ones and the user's, in any case.
class MissingWords {
 public:
  explicit MissingWords(const ReadOptions& options);

  [[nodiscard]] bool has(std::string_view text) const;
  /// The same in a column of text, where Na is sodium and Nan a name: there the default words count
  /// only as programs write them, which is in one case or as NaN.
  [[nodiscard]] bool has_as_text(std::string_view text) const;

  /// The values of those words that are numbers.
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }
  /// Sets to NaN the values that one of the words spells, so that -200 also stands for -200.0.
  /// True if there were any.
  [[nodiscard]] bool erase_numbers(std::span<double> values) const {
    bool erased = false;
    for (const double number : numbers_) {
      for (double& value : values) {
        if (value != number) continue;
        value = std::numeric_limits<double>::quiet_NaN();
        erased = true;
      }
    }
    return erased;
  }

 private:
  [[nodiscard]] bool is_users(std::string_view text) const;

  bool has_defaults_;
  std::vector<std::string> level_words_, words_;
  std::vector<double> numbers_;
};

/// Compares ASCII letters without regard to case.
bool same_word(std::string_view a, std::string_view b);

}  // namespace basisfit
