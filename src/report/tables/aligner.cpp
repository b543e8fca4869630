#include "report/tables/aligner.h"

#include <algorithm>

#include <utility>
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

constexpr std::size_t kMostHeld = 1 << 20;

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
      .append(shortfall(indent + display_width(cell), width()), ' ');
}

std::string Aligner::Column::heading() const {
  return padded(name, is_numeric() ? shortfall(display_width(name), width()) : 0);
}

std::string Aligner::Column::aligned(std::string_view cell) const {
  if (!cell.starts_with(kNumber)) return padded(cell, 0);
  cell.remove_prefix(1);
  return padded(cell, shortfall(whole_part(cell), width() - fraction));
}

Aligner::Aligner(const std::vector<std::string>& header, Format format) : format_(format) {
  for (const std::string& name : header) columns_.emplace_back(Column{name}).measure(name);
}

std::string Aligner::add(std::string_view rows) {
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

std::string Aligner::line_of(const std::function<std::string(std::size_t)>& cell) const {
  const std::string_view between = format_ == Format::markdown ? " | "
                                   : format_ == Format::latex  ? " & "
                                                               : "  ";
  std::string line, before;
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    if (columns_[j].is_shown) line.append(std::exchange(before, between)).append(cell(j));
  }
  if (format_ == Format::markdown) return "| " + line + " |\n";
  if (format_ == Format::latex) return line + " \\\\\n";
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::string Aligner::head(bool is_whole) {
  const bool drops = drops_empty_ && is_whole && std::ranges::any_of(columns_, &Column::has_cells);
  std::string sides;
  for (std::size_t j = 0, width = 0; j < columns_.size(); ++j) {
    Column& column = columns_[j];
    if (drops && !column.has_cells) continue;
    if (format_ == Format::markdown) column.text = std::max<std::size_t>(column.text, 4);
    width += column.width() + kGap;
    column.is_shown = width - kGap <= most_width_ || j < needed_;
    left_out_ += column.is_shown ? 0 : 1;
    sides += column.is_numeric() ? 'r' : 'l';
  }
  std::string names = line_of([&](std::size_t j) { return columns_[j].heading(); });
  if (format_ == Format::latex)
    return "\\begin{tabular}{" + sides + "}\n\\hline\n" + names + "\\hline\n";
  if (format_ != Format::markdown) return names;
  return names + line_of([&](std::size_t j) {
           return std::string(columns_[j].width() - 1, '-') +
                  (columns_[j].is_numeric() ? ':' : '-');
         });
}

std::string Aligner::release() {
  for_each_cell(held_, [&](std::size_t j, std::string_view cell) {
    columns_[j].measure(cell);
    columns_[j].has_cells = columns_[j].has_cells || !cell.empty();
  });
  std::string lines = std::exchange(started_, true) ? "" : head(held_.size() < kMostHeld);
  std::vector<std::string_view> cells(columns_.size());
  for_each_cell(held_, [&](std::size_t j, std::string_view cell) {
    cells[j] = cell;
    if (j + 1 == cells.size())
      lines += line_of([&](std::size_t k) { return columns_[k].aligned(cells[k]); });
  });
  held_.clear();
  return lines;
}

std::string Aligner::rule() { return format_ == Format::latex ? release() + "\\hline\n" : ""; }

}  // namespace basisfit
