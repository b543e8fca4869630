#pragma once

#include <string>
#include <vector>

#include "basis/request.h"
#include "support/option.h"

namespace basisfit {

/// A piece of a formula, as it was written.
struct Syntax {
  enum class Kind {
    column,      ///< Or a pattern, a range or the dot: only the table can tell.
    constant,    ///< In arithmetic.
    date,        ///< Likewise, without quotes.
    quoted,      ///< Likewise, in quotes. It may be a date.
    arithmetic,  ///< An `Operation` on its children.
    lag,         ///< Or `rolling`. Its setting "steps" has the first and the last.
    event,       ///< A second child names one.
    factor,
    basis,
    shrink,
    offset,
    product,  ///< a:b
    cross,    ///< a*b
    sum,
    removal,  ///< A child of a sum.
  };

  Kind kind;
  std::string word;  ///< The column, the constant, the operation or the kind of basis.
  std::size_t begin = 0, end = 0;  ///< Its place in the text.
  std::vector<Syntax> children = {};
  Settings settings = {};  ///< Of a basis.
  /// Arithmetic that may be a column's name instead, as a>b may.
  bool may_be_column = false;
  bool is_in_i = false;  ///< I(a) is the column a, as numbers.
};

/// The argument of --terms or --instruments.
struct Formula {
  static constexpr std::size_t kDeepestNesting = 50;
  static constexpr std::size_t kMostFactors = 8;

  std::string text;
  Syntax root;
  /// By name, the ascending days that event() knows.
  std::map<std::string, std::vector<double>> events = {};
  Option flag = option::kTerms;  ///< Whose argument it is.

  [[nodiscard]] std::string text_of(const Syntax& piece) const {
    return text.substr(piece.begin, piece.end - piece.begin);
  }
  /// The words that may be columns.
  [[nodiscard]] std::vector<std::string> columns() const;
  /// The kinds of basis that it names.
  [[nodiscard]] std::vector<std::string> kinds() const;

  /// A usage error that points at a place in the text.
  [[noreturn]] void fail(std::size_t place, const std::string& problem,
                         const std::string& hint = {}) const;
};

bool has_dot(const Syntax& within);

/// Calls `visit` for the piece and for all that is within it.
template <class Visit>
void walk(const Syntax& piece, const Visit& visit) {
  visit(piece);
  for (const Syntax& child : piece.children) walk(child, visit);
}

}  // namespace basisfit
