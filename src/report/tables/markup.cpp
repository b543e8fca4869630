#include "report/tables/markup.h"

#include <fmt/format.h>
#include <cctype>
#include <map>
#include "support/text.h"

namespace basisfit {

std::string markdown_text(std::string_view text) {
  const auto is_in_word = [&](std::size_t k) {
    return k < text.size() && std::isalnum(static_cast<unsigned char>(text[k])) != 0;
  };
  std::string cell;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const bool is_markup = text[k] == '_'
                               ? !is_in_word(k - 1) || !is_in_word(k + 1)
                               : std::string_view("\\`*[]<>|&~^$@").find(text[k]) != text.npos;
    if (is_markup) cell += '\\';
    cell += text[k];
  }
  return cell;
}

std::string latex_text(std::string_view text) {
  // In braces, a sign joins no ligature, and is no argument of the \\ before it.
  constexpr std::string_view kAfterBackslash = "&%$#_{}", kInBraces = "[*-',";
  static const std::map<char, std::string_view> commands{
      {'\\', "textbackslash"}, {'^', "textasciicircum"}, {'~', "textasciitilde"}, {'<', "textless"},
      {'>', "textgreater"},    {'|', "textbar"},         {'`', "textasciigrave"}};
  std::string cell;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const char c = text[k];
    if (const auto command = commands.find(c); command != commands.end()) {
      cell += fmt::format("\\{}{{}}", command->second);
    } else if (c == '"') {
      cell += "\\texttt{\\char34}";
    } else if (kInBraces.find(c) != text.npos &&
               (k == 0 || text[k - 1] == c || text[k - 1] == ' ')) {
      cell += {'{', c, '}'};
    } else {
      cell.append(kAfterBackslash.find(c) != text.npos ? 1 : 0, '\\').push_back(c);
    }
  }
  return cell;
}

std::string latex_number(std::string_view digits) {
  if (digits.ends_with("inf")) return digits.starts_with('-') ? "$-\\infty$" : "$\\infty$";
  if (digits.find_first_of("$%") != digits.npos) return latex_text(digits);
  const std::size_t mark = digits.find_first_of("eE");
  if (mark == digits.npos) return fmt::format("${}$", digits);
  return fmt::format("${}\\cdot10^{{{}}}$", digits.substr(0, mark),
                     typed_number(digits.substr(mark + 1)).value_or(0));
}

}  // namespace basisfit
