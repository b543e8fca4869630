#include "report/tables/row_batch.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "report/tables/aligner.h"
#include "report/tables/markup.h"
#include "support/shortest_number.h"
#include "support/text.h"

namespace basisfit {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

/// -1.5, +2e-3, -1,5 or -$40: what a spreadsheet can only take for a number or for text.
bool is_numeral(std::string_view text) {
  const auto exponent =
      std::ranges::find_if(text, [](char c) { return c == 'e' || c == 'E'; }) - text.begin();
  const std::string_view mantissa = without_sign(text.substr(0, exponent));
  const auto belongs = [](char c) {
    return is_digit(c) || c == '.' || c == ',' || c == '$' || c == '%';
  };
  if (!std::ranges::any_of(mantissa, is_digit) || !std::ranges::all_of(mantissa, belongs)) {
    return false;
  }
  if (exponent == std::ssize(text)) return true;
  const std::string_view power = without_sign(text.substr(exponent + 1));
  return !power.empty() && std::ranges::all_of(power, is_digit);
}

std::string double_quoted(std::string_view text) {
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

/// Semicolons and tabs are quoted too, since some spreadsheets split there.
std::string csv_cell(std::string text) {
  const bool plain = std::ranges::none_of(text,
                                          [](char c) {
                                            return c == ',' || c == ';' || c == '"' || c == '\t' ||
                                                   c == '\r' || c == '\n';
                                          }) &&
                     !text.starts_with('#') && trimmed(text).size() == text.size();
  return plain ? std::move(text) : double_quoted(text);
}

/// A row stays one line with one tab between cells, which is what awk and cut rely on.
std::string tsv_cell(std::string_view text) {
  std::string cell;
  for (const char c : text) {
    const std::size_t special = std::string_view("\t\n\r").find(c);
    if (special != std::string_view::npos) cell += '\\';
    cell += special == std::string_view::npos ? c : "tnr"[special];
  }
  return cell.starts_with('"') ? double_quoted(cell) : cell;
}

std::string json_string(std::string_view text, bool ascii_only) {
  return nlohmann::json(text).dump(-1, ' ', ascii_only, nlohmann::json::error_handler_t::replace);
}

}  // namespace

bool Spelling::guards(std::string_view text) const {
  if (verbatim || format == Format::json || is_for_reading(format)) return false;
  if (text.empty() || text.front() > '@') return false;  // As most do, it starts with a letter.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos &&
         !is_numeral(trimmed(text));
}

std::string Spelling::cell(std::string_view text) const {
  if (format == Format::table) return escaped(text);
  if (format == Format::markdown) return markdown_text(escaped(text));
  if (format == Format::latex) return latex_text(escaped(text));
  if (format == Format::json) return json_string(text, terminal && escaped(text) != text);
  std::string shown = terminal ? escaped(text) : std::string(text);
  if (guards(text)) shown.insert(0, 1, '\'');
  return format == Format::csv ? csv_cell(std::move(shown)) : tsv_cell(shown);
}

RowBatch& RowBatch::number(double value) {
  if (std::isnan(value) || (std::isinf(value) && spelling_->format == Format::json)) {
    return undefined();
  }
  value += 0.0;  // −0 + 0 = 0
  std::array<char, kRoomForShortest> digits;
  const char* end = nullptr;
  if (!is_for_reading(spelling_->format)) {
    end = write_shortest(digits.data(), value);
  } else if (std::abs(value) >= 1e5 && std::abs(value) < 1e12) {
    end = fmt::format_to(digits.data(), "{:.0f}", value);
  } else {
    end = fmt::format_to(digits.data(), "{:.6g}", value);
  }
  return numeral({digits.data(), end});
}

RowBatch& RowBatch::wide_number(long double value) {
  const auto narrow = static_cast<double>(value);
  if (std::isnormal(narrow) || !std::isnormal(value)) return number(narrow);
  return numeral(fmt::format("{:.{}g}", value, is_for_reading(spelling_->format) ? 6 : 16));
}

RowBatch& RowBatch::rounded(double value, bool in_brackets) {
  if (std::isnan(value)) return undefined();
  const bool is_whole = std::abs(value) >= 999.95 && std::abs(value) < 1e12;
  return numeral(is_whole     ? fmt::format("{:.0f}", value)
                 : value == 0 ? "0"
                              : fmt::format("{:#.4g}", value),
                 in_brackets);
}

RowBatch& RowBatch::text(std::string_view value) {
  if (first_formula_.empty() && spelling_->guards(value)) first_formula_ = value;
  if (value.empty() && spelling_->format == Format::csv) return undefined();
  start_cell();
  bytes_ += spelling_->cell(value);
  return *this;
}

RowBatch& RowBatch::copied(std::string_view value) {
  if (value.empty()) return undefined();
  const Format format = spelling_->format;
  const bool bare =
      is_numeral(value) && (format == Format::json ? nlohmann::json::accept(value)
                                                   : value.find(',') == std::string_view::npos);
  return bare ? numeral(value) : text(value);
}

void RowBatch::end_row() {
  if (column_ != spelling_->names.size()) throw std::logic_error("a row is short of its header");
  bytes_ += spelling_->format == Format::json ? '}' : '\n';
  column_ = 0;
}

void RowBatch::start_cell() {
  constexpr std::size_t kUsualBytes = 1000;
  if (column_ == 0 && !spelled_lead_.empty()) {
    bytes_ += spelled_lead_;
    column_ = lead_.size();
  } else if (column_ == 0 && !lead_.empty() && !std::exchange(is_leading_, true)) {
    bytes_.reserve(kUsualBytes);
    for (const std::string& cell : lead_) copied(cell);
    spelled_lead_ = bytes_;
    is_leading_ = false;
  }
  const std::string& name = spelling_->names.at(column_);
  if (spelling_->format == Format::json) {
    bytes_.append(column_ == 0 ? ",\n  {" : ", ").append(name).append(": ");
  } else if (column_ > 0) {
    bytes_ += spelling_->format == Format::csv ? ',' : '\t';
  }
  ++column_;
}

RowBatch& RowBatch::numeral(std::string_view digits, bool in_brackets) {
  start_cell();
  if (!is_for_reading(spelling_->format)) {
    bytes_ += digits;
    return *this;
  }
  const std::string shown =
      spelling_->format == Format::latex ? latex_number(digits) : std::string(digits);
  bytes_.append(1, Aligner::kNumber).append(in_brackets ? "(" + shown + ")" : shown);
  return *this;
}

RowBatch& RowBatch::undefined() {
  start_cell();
  if (spelling_->format == Format::json) {
    bytes_ += "null";
  } else if (spelling_->format == Format::tsv) {
    bytes_ += "NaN";
  } else if (spelling_->format == Format::csv && spelling_->names.size() == 1) {
    bytes_ += "\"\"";  // CSV readers skip a blank line.
  }
  return *this;
}

}  // namespace basisfit
