#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace basisfit {

/// Lines up a table for reading: text to the left, numbers on their decimal points.
///
/// Rows come as lines of tab-separated cells that hold no other control character than a leading
/// kNumber. They are held back until there is a megabyte of them; later ones may widen a column.
class Aligner {
 public:
  static constexpr char kNumber = '\x01';

  explicit Aligner(const std::vector<std::string>& header);

  /// Columns after the first `needed` are left out from the first that would pass `width`.
  void limit_width(std::size_t width, std::size_t needed) {
    most_width_ = width;
    needed_ = needed;
  }
  [[nodiscard]] std::size_t columns_left_out() const { return columns_.size() - shown_; }

  /// Both return the lines that are ready to be written.
  [[nodiscard]] std::string add(std::string_view rows);
  [[nodiscard]] std::string release();

 private:
  struct Column {
    std::string name;
    std::size_t text = 0;      ///< The widest text, the name included.
    std::size_t whole = 0;     ///< The most characters before a decimal point,
    std::size_t fraction = 0;  ///< and from it on.

    void measure(std::string_view cell);
    [[nodiscard]] std::size_t width() const;
    [[nodiscard]] std::string padded(std::string_view cell, std::size_t indent) const;
    [[nodiscard]] std::string heading() const;
    [[nodiscard]] std::string aligned(std::string_view cell) const;
  };

  std::vector<Column> columns_;
  std::size_t most_width_ = SIZE_MAX, needed_ = 0, shown_ = 0;
  std::string held_;
  bool started_ = false;
};

}  // namespace basisfit
