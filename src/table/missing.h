#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace basisfit {

/// The words that stand for no value: the usual ones and the user's, in any case.
class MissingWords {
 public:
  explicit MissingWords(const std::vector<std::string>& extra);

  [[nodiscard]] bool has(std::string_view text) const;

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
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

/// Compares ASCII letters without regard to case.
bool same_word(std::string_view a, std::string_view b);

}  // namespace basisfit
