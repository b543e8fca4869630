#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace basisfit {

enum class Format { csv, tsv, json, table, markdown, latex };

/// Lined up and rounded, for people.
inline bool is_for_reading(Format format) {
  return format == Format::table || format == Format::markdown || format == Format::latex;
}

/// How the cells of one table are spelled.
struct Spelling {
  Format format = Format::csv;
  bool verbatim = false;
  bool terminal = false;
  std::vector<std::string> names;  ///< The header's cells, as spelled.

  /// Whether `text` gets an apostrophe, because a spreadsheet would run it.
  [[nodiscard]] bool guards(std::string_view text) const;
  /// `text` as a cell: guarded, escaped and quoted as the format needs.
  [[nodiscard]] std::string cell(std::string_view text) const;
};

/// Rows on their way to a TableWriter. Different batches can be filled on different threads.
class RowBatch {
 public:
  RowBatch() = default;

  /// NaN is "not defined".
  RowBatch& number(double value);
  /// For sums of squares, which may lie outside the range of a double.
  RowBatch& wide_number(long double value);
  /// With the four digits of a journal's table, which puts a standard error in brackets.
  RowBatch& rounded(double value, bool in_brackets = false);
  RowBatch& text(std::string_view value);
  /// A cell copied from the input: in JSON a number if it is spelled as one, else text. An empty
  /// one is "not defined".
  RowBatch& copied(std::string_view value);
  void end_row();

 private:
  friend class TableWriter;
  RowBatch(std::shared_ptr<const Spelling> spelling, std::vector<std::string> lead)
      : spelling_(std::move(spelling)), lead_(std::move(lead)) {}

  void start_cell();
  RowBatch& numeral(std::string_view digits, bool in_brackets = false);
  RowBatch& undefined();

  std::shared_ptr<const Spelling> spelling_;
  std::vector<std::string> lead_;  ///< The cells that every row starts with.
  std::string spelled_lead_;       ///< Their bytes, once a row has had them.
  bool is_leading_ = false;
  std::string bytes_;  ///< In JSON every row starts with a comma; for reading, see Aligner.
  std::size_t column_ = 0;
  std::string first_formula_;
};

}  // namespace basisfit
