#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "formula/formula.h"

namespace basisfit {

/// A position in a formula's text, and the words and signs that follow it.
class Scanner {
 public:
  /// What ends a name outside arithmetic, and inside it.
  static constexpr std::string_view kStops = " \t\n+,()=[]`*^:~-/";
  static constexpr std::string_view kArithmeticStops = " \t\n+,()=[]`*^:~-/<>!";

  explicit Scanner(const Formula& its_formula) : formula(its_formula), text_(its_formula.text) {}

  const Formula& formula;
  std::size_t at = 0;

  /// Returns the place of what follows.
  std::size_t skip_spaces() {
    return at = std::min(text_.find_first_not_of(" \t\n", at), text_.size());
  }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at); }
  /// The next character that is no space, or 0 at the end.
  [[nodiscard]] char peek() const {
    const std::size_t next = text_.find_first_not_of(" \t\n", at);
    return next == std::string_view::npos ? '\0' : text_[next];
  }

  /// Moves past `sign` if that comes next.
  bool accept(std::string_view sign) {
    const std::size_t before = at;
    skip_spaces();
    const bool found = rest().starts_with(sign);
    at = found ? at + sign.size() : before;
    return found;
  }

  void expect(std::string_view sign, const std::string& problem) {
    if (!accept(sign)) formula.fail(skip_spaces(), problem);
  }

  std::string_view until(std::string_view stops) {
    const std::size_t start = at;
    at = std::min(text_.find_first_of(stops, start), text_.size());
    return text_.substr(start, at - start);
  }

  /// A word, or any text in backticks, where two of them stand for one.
  Syntax name(std::string_view stops) {
    Syntax name{Syntax::Kind::column, "", skip_spaces()};
    const bool is_quoted = peek() == '`';
    name.word = is_quoted ? quoted() : std::string(until(stops));
    if (name.word.empty() && !is_quoted) formula.fail(name.begin, "expected a column or a basis");
    name.end = at;
    return name;
  }

  /// The text up to the next mark like the one at hand, where two of them stand for one.
  std::string quoted() {
    const std::size_t start = at;
    const std::string_view mark = text_.substr(at++, 1);
    for (std::string text;; text += text_[at++]) {
      text += until(mark);
      if (at++ == text_.size())
        formula.fail(start,
                     mark == "`" ? "this backtick is not closed" : "this quote is not closed");
      if (!rest().starts_with(mark)) return text;
    }
  }

  /// Runs `parse` one level deeper.
  template <class Parse>
  Syntax nested(const Parse& parse) {
    if (depth_ == Formula::kDeepestNesting) {
      formula.fail(at, "this is nested more than " + std::to_string(depth_) + " deep");
    }
    ++depth_;
    Syntax inner = parse();
    --depth_;
    return inner;
  }

 private:
  std::string_view text_;
  std::size_t depth_ = 0;
};

}  // namespace basisfit
