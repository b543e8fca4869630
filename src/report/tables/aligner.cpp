#include "report/tables/aligner.h"

#include <algorithm>

#include "support/text.h"

namespace basisfit {
namespace {

/// A longer cell pushes its own row out of line, not all the others.
constexpr std::size_t kWidestColumn = 80;
constexpr std::size_t kGap = 2;

std::size_t whole_part(std::string_view number) {
  return std::min(number.find_first_of(".e"), number.size());
}

std::size_t shortfall(std::size_t size, std::size_t wanted) {
  return wanted - std::min(size, wanted);
}

/// Calls `visit(column, cell)`.
template <class Visit>
void for_each_cell(std::string_view rows, const Visit& visit) {
  for (std::size_t column = 0; !rows.empty();) {
    const std::size_t end = rows.find_first_of("\t\n");
    visit(column, rows.substr(0, end));
    column = rows[end] == '\n' ? 0 : column + 1;
    rows.remove_prefix(end + 1);
  }
}

void end_line(std::string& lines) {
  lines.erase(lines.find_last_not_of(' ') + 1);
  lines += '\n';
}

}  // namespace

void Aligner::Column::measure(std::string_view cell) {
  if (cell.starts_with(kNumber) && cell.size() <= kWidestColumn) {
    cell.remove_prefix(1);
    whole = std::max(whole, whole_part(cell));
    fraction = std::max(fraction, cell.size() - whole_part(cell));
  } else {
    text = std::max(text, std::min(display_width(cell), kWidestColumn));
  }
}

std::size_t Aligner::Column::width() const { return std::max(text, whole + fraction); }

std::string Aligner::Column::padded(std::string_view cell, std::size_t indent) const {
  return std::string(indent, ' ')
      .append(cell)
      .append(shortfall(indent + display_width(cell), width()) + kGap, ' ');
}

std::string Aligner::Column::heading() const {
  return padded(name, whole + fraction > 0 ? shortfall(display_width(name), width()) : 0);
}

std::string Aligner::Column::aligned(std::string_view cell) const {
  if (!cell.starts_with(kNumber)) return padded(cell, 0);
  cell.remove_prefix(1);
  return padded(cell, shortfall(whole_part(cell), width() - fraction));
}

Aligner::Aligner(const std::vector<std::string>& header) {
  for (const std::string& name : header) columns_.emplace_back(Column{name}).measure(name);
}

std::string Aligner::add(std::string_view rows) {
  constexpr std::size_t kMostHeld = 1 << 20;
  std::string lines;
  // Row by row, so that the layout does not depend on how the rows were batched.
  while (!rows.empty()) {
    const std::size_t length = rows.find('\n') + 1;
    held_ += rows.substr(0, length);
    rows.remove_prefix(length);
    if (held_.size() >= kMostHeld) lines += release();
  }
  return lines;
}

std::string Aligner::release() {
  for_each_cell(held_, [&](std::size_t j, std::string_view cell) { columns_[j].measure(cell); });
  std::string lines;
  if (!started_) {
    for (std::size_t width = 0; shown_ < columns_.size(); width += kGap) {
      width += columns_[shown_].width();
      if (width > most_width_ && shown_ >= needed_) break;
      lines += columns_[shown_++].heading();
    }
    end_line(lines);
    started_ = true;
  }
  for_each_cell(held_, [&](std::size_t j, std::string_view cell) {
    if (j < shown_) lines += columns_[j].aligned(cell);
    if (j + 1 == columns_.size()) end_line(lines);
  });
  held_.clear();
  return lines;
}

}  // namespace basisfit
