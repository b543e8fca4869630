#include "support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <vector>

namespace basisfit {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

/// Calls `visit(code point, its bytes)`. An invalid byte has the code point −1.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = -1;
    const auto length = utf8proc_iterate(bytes_of(text), std::ssize(text), &code);
    const std::size_t taken = length > 0 ? length : 1;
    visit(code, text.substr(0, taken));
    text.remove_prefix(taken);
  }
}

std::string mapped(std::string_view text, int options) {
  if (text.empty()) return {};
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(bytes_of(text), std::ssize(text), &result,
                                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
  if (length < 0) return std::string(text);
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(length)};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return text.substr(0, 0);
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

std::vector<std::string> split_list(std::string_view list, char separator) {
  std::vector<std::string> parts;
  for (;;) {
    const std::size_t end = list.find(separator);
    parts.emplace_back(trimmed(list.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    list.remove_prefix(end + 1);
  }
}

std::optional<double> typed_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (fault != std::errc() || end != text.data() + text.size() || std::isnan(value)) return {};
  return value;
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  bool valid = true;
  for_each_character(text, [&](int code, std::string_view) { valid = valid && code >= 0; });
  return valid;
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : mapped(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
}

std::string folded(std::string_view text) {
  if (is_ascii(text)) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
  }
  return mapped(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
}

Casing casing_of(std::string_view text) {
  if (text.find_first_of("0123456789") != text.npos) return Casing::code;
  std::size_t letters = 0, uppers = 0, lowers = 0;  // The last two in the word at hand.
  bool is_mixed = false;
  for_each_character(text, [&](int code, std::string_view) {
    const utf8proc_category_t category = utf8proc_category(code);
    if (category == UTF8PROC_CATEGORY_LU) {
      is_mixed = is_mixed || lowers > 0;
      ++uppers;
    } else if (category == UTF8PROC_CATEGORY_LL) {
      is_mixed = is_mixed || uppers > 1;
      ++lowers;
    } else {
      uppers = lowers = 0;
    }
    if (uppers + lowers > 0) ++letters;
  });
  return is_mixed ? Casing::mixed : letters < 3 ? Casing::code : Casing::plain;
}

std::vector<std::string> plain_casings(std::string_view text) {
  std::vector<std::string> casings(4);
  bool starts_word = true;
  for_each_character(text, [&](int code, std::string_view bytes) {
    const auto encoded = [&](utf8proc_int32_t other) {
      std::array<utf8proc_uint8_t, 4> buffer{};
      return code < 0 ? std::string(bytes)
                      : std::string(buffer.begin(),
                                    buffer.begin() + utf8proc_encode_char(other, buffer.data()));
    };
    const std::string lower = encoded(utf8proc_tolower(code)),
                      upper = encoded(utf8proc_toupper(code));
    casings[0] += lower;
    casings[1] += upper;
    casings[2] += starts_word ? upper : lower;
    casings[3] += casings[3].empty() ? upper : lower;
    starts_word = lower == upper;
  });
  return casings;
}

std::string escaped(std::string_view text) {
  std::string result;
  for_each_character(text, [&](int code, std::string_view bytes) {
    if (code == '\n') {
      result += "\\n";
    } else if (code == '\t') {
      result += "\\t";
    } else if (code < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC) {
      for (const unsigned char byte : bytes) result += fmt::format("\\x{:02x}", byte);
    } else {
      result += bytes;
    }
  });
  return result;
}

std::string formula_word(std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (std::ranges::all_of(name, is_plain)) return std::string(name);
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_character(
      text, [&](int code, std::string_view) { width += code < 0 ? 1 : utf8proc_charwidth(code); });
  return width;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::string shown;
  for_each_character(text.substr(0, 2 * kLongest), [&](int, std::string_view bytes) {
    if (shown.size() < kLongest) shown += bytes;
  });
  return fmt::format("\"{}{}\"", escaped(shown), shown.size() < text.size() ? "…" : "");
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+.,/=:@%").find(char(c)) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : escaped(text)) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string listed(std::span<const std::string> names, std::size_t most) {
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min(most, names.size()))) {
    shown.push_back(in_quotes(name));
  }
  const std::string rest =
      names.size() > most ? fmt::format(" and {} more", names.size() - most) : "";
  return fmt::format("{}{}", fmt::join(shown, ", "), rest);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1), above(row.size()), two_above(row.size());
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({replace, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string suggestion(std::string_view typed, std::span<const std::string> names) {
  constexpr std::size_t kLongestTyped = 200;  // The distance takes quadratic time.
  if (typed.size() > kLongestTyped) return "";
  const std::string wanted = folded(typed);
  const std::size_t farthest = std::max<std::size_t>(1, (wanted.size() + 1) / 3);
  std::size_t best = farthest;
  std::vector<std::string> nearest;
  for (const std::string& name : names) {
    const std::string candidate = folded(name);
    std::size_t distance =
        candidate.size() > wanted.size() + best ? farthest + 1 : edit_distance(wanted, candidate);
    if (wanted.size() >= 3 && candidate.find(wanted) != std::string::npos) {
      distance = std::min({distance, farthest, std::size_t{2}});
    }
    if (distance < best) nearest.clear();
    best = std::min(best, distance);
    if (distance == best && nearest.size() < 3) nearest.push_back(in_quotes(name));
  }
  return nearest.empty() ? "" : fmt::format("did you mean {}?", fmt::join(nearest, " or "));
}

std::string_view interned(std::string_view text) {
  static std::mutex mutex;
  static std::set<std::string, std::less<>> all;
  const std::scoped_lock lock(mutex);
  const auto found = all.find(text);
  return found != all.end() ? *found : *all.emplace(text).first;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string byte_size(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit > 0 && bytes < 10 ? 1 : 0, kUnits[unit]);
}

std::vector<std::string> split_outside_brackets(std::string_view list) {
  std::vector<std::string> words;
  for (const std::string& piece : split_list(list)) {
    const bool is_open = !words.empty() && std::ranges::count(words.back(), '(') >
                                               std::ranges::count(words.back(), ')');
    if (is_open) {
      (words.back() += ',') += piece;
    } else {
      words.push_back(piece);
    }
  }
  return words;
}

}  // namespace basisfit
