#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace basisfit {

/// The words that stand for no value: the usual ones and the user's, in any case.
class MissingWords {
 public:
  explicit MissingWords(const std::vector<std::string>& extra);

  [[nodiscard]] bool has(std::string_view text) const;

  /// True if one of the words is this number, so that -200 also stands for -200.0.
  [[nodiscard]] bool has_number(double value) const {
    return !numbers_.empty() && std::ranges::find(numbers_, value) != numbers_.end();
  }

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

/// Compares ASCII letters without regard to case.
bool same_word(std::string_view a, std::string_view b);

}  // namespace basisfit
