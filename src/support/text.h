#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace basisfit {

/// Without outer spaces and tabs.
std::string_view trimmed(std::string_view text);

/// The parts of "a, b,c", without outer spaces.
std::vector<std::string> split_list(std::string_view list, char separator = ',');

/// A number as typed on a command line: "-1.5", "+2e3" or "inf". Not "nan", nor one that overflows.
std::optional<double> typed_number(std::string_view text);

bool is_utf8(std::string_view text);

/// In Unicode's composed form (NFC), so that equal-looking texts are equal.
std::string composed(std::string_view text);

/// Case-folded and in compatibility form (NFKC), for comparisons that ignore case.
std::string folded(std::string_view text);

enum class Casing {
  code,   ///< It has digits, or fewer than three letters.
  plain,  ///< Each word is in lower, upper or title case.
  mixed   ///< As AaBb is.
};
Casing casing_of(std::string_view text);

/// In lower case, in upper case, and with a capital for each word or for the first.
std::vector<std::string> plain_casings(std::string_view text);

/// With control characters and invalid bytes spelled out, safe to show at a terminal.
std::string escaped(std::string_view text);

/// The terminal columns that `text` takes.
std::size_t display_width(std::string_view text);

/// In double quotes, escaped, and cut short if long: user text as messages show it.
std::string in_quotes(std::string_view text);

/// As it must be typed in a shell: bare if that is safe, else in single quotes.
std::string shell_word(std::string_view text);

/// A column's name as it must be typed in a formula: bare, or in backticks.
std::string formula_word(std::string_view name);

/// "a", "b" and 3 more
std::string listed(std::span<const std::string> names, std::size_t most = 12);

/// Inserting, deleting or replacing a byte, and swapping two neighbours, each count as one edit.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// `did you mean "area"?` with the nearest of `names`, or nothing if none is near.
std::string suggestion(std::string_view typed, std::span<const std::string> names);

/// An equal text that lasts as long as the program. It is for the few names that very many things
/// share.
std::string_view interned(std::string_view text);

/// "1 row", "2 rows".
std::string counted(std::uint64_t count, std::string_view noun);

/// "1.5 GiB".
std::string byte_size(double bytes);

/// At the commas that are in no round brackets, as that of lag(y,1) is.
std::vector<std::string> split_outside_brackets(std::string_view list);

}  // namespace basisfit
