#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "support/option.h"
#include "support/text.h"

namespace basisfit {

/// How a command chose an input, which decides what a hint can offer.
enum class Chosen {
  fixed,  ///< A target, or an input of a saved model: it has to be read as it is.
  by_default,
  by_name,
  by_terms
};

/// The ways around a faulty column that work in the command at hand.
struct Remedies {
  std::string_view column;
  Chosen chosen = Chosen::fixed;

  /// "leave the column out with --ignore area", or nothing.
  [[nodiscard]] std::string leave_out() const {
    if (chosen == Chosen::fixed) return "";
    if (chosen == Chosen::by_terms) return fmt::format("take the column out of {}", option::kTerms);
    return fmt::format("leave the column out with {} ", option::kIgnore) + shell_word(column);
  }

  /// `remedy`, and then that of leaving the column out.
  [[nodiscard]] std::string or_leave_out(std::string_view remedy) const {
    return chosen == Chosen::fixed ? std::string(remedy)
                                   : fmt::format("{}, or {}", remedy, leave_out());
  }

  /// `remedy`, and then those of reading the column as a category and of leaving it out.
  [[nodiscard]] std::string or_categorical(std::string_view remedy) const {
    if (chosen == Chosen::fixed) return std::string(remedy);
    return or_leave_out(
        fmt::format("{}, use {} {}", remedy, option::kCategorical, shell_word(column)));
  }
};

}  // namespace basisfit
