#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>
#include "report/tables/row_batch.h"

namespace basisfit {

/// Lines up a table for reading: text to the left, numbers on their decimal points.
///
/// Rows come as lines of tab-separated cells that hold no other control character than a leading
/// kNumber. They are held back until there is a megabyte of them; later ones may widen a column.
class Aligner {
 public:
  static constexpr char kNumber = '\x01';

  Aligner(const std::vector<std::string>& header, Format format);

  /// If all rows are still held at the first `release`, it leaves out the columns that have no
  /// cell.
  void drop_empty_columns() { drops_empty_ = true; }

  /// Columns after the first `needed` are left out from the first that would pass `width`.
  void limit_width(std::size_t width, std::size_t needed) {
    most_width_ = width;
    needed_ = needed;
  }
  [[nodiscard]] std::size_t columns_left_out() const { return left_out_; }

  /// Both return the lines that are ready to be written.
  [[nodiscard]] std::string add(std::string_view rows);
  [[nodiscard]] std::string release();
  /// The same for a line across the table, which only LaTeX has.
  std::string rule();

 private:
  struct Column {
    std::string name;
    std::size_t text = 0;      ///< The widest text, the name included.
    std::size_t whole = 0;     ///< The most characters before a decimal point,
    std::size_t fraction = 0;  ///< and from it on.

    bool has_cells = false, is_shown = false;

    void measure(std::string_view cell);
    [[nodiscard]] bool is_numeric() const { return whole + fraction > 0; }
    [[nodiscard]] std::size_t width() const;
    [[nodiscard]] std::string padded(std::string_view cell, std::size_t indent) const;
    [[nodiscard]] std::string heading() const;
    [[nodiscard]] std::string aligned(std::string_view cell) const;
  };

  [[nodiscard]] std::string head(bool is_whole);
  [[nodiscard]] std::string line_of(const std::function<std::string(std::size_t)>& cell) const;

  std::vector<Column> columns_;
  Format format_;
  std::size_t most_width_ = SIZE_MAX, needed_ = 0, left_out_ = 0;
  std::string held_;
  bool started_ = false, drops_empty_ = false;
};

}  // namespace basisfit
