#include "formula/formula.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/text.h"

namespace basisfit {

std::vector<std::string> Formula::kinds() const {
  std::vector<std::string> found;
  walk(root, [&](const Syntax& piece) {
    if (piece.kind == Syntax::Kind::basis) found.push_back(piece.word);
  });
  return found;
}

std::vector<std::string> Formula::columns() const {
  std::vector<std::string> found;
  walk(root, [&](const Syntax& piece) {
    if (piece.kind == Syntax::Kind::column) found.push_back(piece.word);
  });
  return found;
}

bool has_dot(const Syntax& within) {
  bool found = false;
  walk(within, [&](const Syntax& piece) {
    found = found || (piece.kind == Syntax::Kind::column && piece.word == ".");
  });
  return found;
}

void Formula::fail(std::size_t place, const std::string& problem, const std::string& hint) const {
  throw UsageError(fmt::format("{}: {}\n    {}\n    {}^", flag, problem, escaped(text),
                               std::string(display_width(escaped(text.substr(0, place))), ' ')),
                   hint);
}

}  // namespace basisfit
