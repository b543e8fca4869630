#include "table/csv/regular_rows.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <utility>
#include "support/vectorized.h"
#include "table/csv/decimals.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

constexpr std::size_t kSpare = CellIndex::kMostLanes;

/// Copies `run` offsets of each row, from `column` on. It takes whole pieces, and so writes up to
/// `kSpare` too many, which the next row's first piece replaces.
BASISFIT_VECTORIZED void copy_offsets(std::span<const std::uint32_t* const> rows,
                                      std::size_t column, std::size_t run, std::uint32_t* to) {
  for (std::size_t pieces = (run + kSpare - 1) / kSpare; pieces-- > 0;) {
    std::uint32_t* next = to + pieces * kSpare;
    for (const std::uint32_t* const row : rows)
      std::memcpy(std::exchange(next, next + run), row + column + pieces * kSpare,
                  kSpare * sizeof *to);
  }
}

/// Copies rows of `run` numbers into rows of `width`, in pieces of a fixed size that may overlap.
BASISFIT_VECTORIZED void spread(const double* from, std::size_t rows, std::size_t run,
                                std::size_t width, double* to) {
  constexpr std::size_t kPiece = 4;
  if (run < kPiece) {
    for (std::size_t k = 0; k < run; ++k) {
      for (std::size_t row = 0; row < rows; ++row) to[row * width + k] = from[row * run + k];
    }
    return;
  }
  for (std::size_t k = 0; k < run; k += kPiece) {
    const std::size_t first = std::min(k, run - kPiece);
    for (std::size_t row = 0; row < rows; ++row)
      std::memcpy(to + row * width + first, from + row * run + first, kPiece * sizeof *to);
  }
}

}  // namespace

RegularRows::RegularRows(const char* chunk, std::size_t lines, std::span<const FieldStep> steps,
                         const MissingWords& missing, BlockBuilder& builder)
    : chunk_(chunk), steps_(steps), missing_(missing), builder_(builder) {
  // So few that their text and their values stay in the fastest cache.
  constexpr std::size_t kCellsAtOnce = 768, kMostRows = 128;
  const std::size_t rows = std::min({lines, kMostRows, 1 + kCellsAtOnce / (steps.size() + 1)});
  bounds_.resize(rows);
  has_gap_.resize(rows);
  before_.resize(rows * steps.size() + kSpare);
  ends_.resize(before_.size());
  numbers_.resize(before_.size());
}

std::size_t RegularRows::add_usual(const CellIndex& index, std::uint32_t line) {
  if (count_ == 0) first_row_ = builder_.rows();
  const std::size_t added =
      builder_.start_usual_rows(index, line, std::span(bounds_).subspan(count_));
  if ((count_ += added) == bounds_.size()) read();
  return added;
}

void RegularRows::read() {
  if (count_ == 0) return;
  for (auto step = steps_.begin(); step != steps_.end(); step += std::max(step->run, 1U)) {
    if (step->run > 0) {
      read_numbers(*step);
    } else if (step->is_category) {
      read_levels(*step);
    } else {
      for (std::size_t row = 0; row < count_; ++row) read_one(row, *step);
    }
  }
  for (std::size_t row = 0; has_gaps_ && row < count_; ++row) {
    if (std::exchange(has_gap_[row], 0) != 0) builder_.mark_incomplete(first_row_ + row);
  }
  has_gaps_ = false;
  count_ = 0;
}

void RegularRows::read_one(std::size_t row, const FieldStep& step) {
  double& value = builder_.row(first_row_ + row)[step.field];
  value = builder_.read_cell(cell(row, step.column), step.field);
  if (std::isnan(value)) note_gap(row);
}

// Most cells are written just as a level that has come before.
void RegularRows::read_levels(const FieldStep& step) {
  const std::size_t rows = count_, width = steps_.size();
  double* const values = builder_.row(first_row_) + step.field;
  const std::uint32_t* const* const bounds = bounds_.data();
  const BlockBuilder::Levels& levels = builder_.levels(step.field);
  for (std::size_t row = 0; row < rows; ++row) {
    const Cell one = IndexedRecord{chunk_, bounds[row] + step.column, 1}.written(0);
    if (!levels.find(one, values[row * width])) read_one(row, step);
  }
}

void RegularRows::read_numbers(const FieldStep& step) {
  const std::size_t run = step.run, cells = count_ * run, width = steps_.size();
  const std::uint32_t* const first = bounds_[0] + step.column;
  CellPlaces places{chunk_, first, first + 1, cells};
  if (bounds_[count_ - 1] + step.column + run != first + cells) {  // Others lie between them.
    copy_offsets({bounds_.data(), count_}, step.column, run, before_.data());
    copy_offsets({bounds_.data(), count_}, step.column + 1, run, ends_.data());
    std::fill_n(&before_[cells], kSpare, ends_[cells - 1]);
    std::fill_n(&ends_[cells], kSpare, ends_[cells - 1]);
    places = {chunk_, before_.data(), ends_.data(), cells};
  }
  double* const values = builder_.row(first_row_) + step.field;
  const std::span numbers(run == width ? values : numbers_.data(), cells);
  read_decimals(places, step.decimal, numbers.data());
  if (missing_.erase_numbers(numbers) || has_nan(numbers)) read_declined(step, numbers.data());
  if (run != width) spread(numbers.data(), count_, run, width, values);
}

/// Most cells that the vectors decline are empty, or have an exponent.
void RegularRows::read_declined(const FieldStep& step, double* value) {
  for (std::size_t row = 0; row < count_; ++row) {
    for (std::size_t k = 0; k < step.run; ++k, ++value) {
      if (!std::isnan(*value)) continue;
      const Cell declined = cell(row, step.column + k);
      const std::optional<double> plain = read_plain_number(declined.raw, step.decimal);
      *value =
          plain && std::isfinite(*plain) ? *plain : builder_.read_cell(declined, step.field + k);
      if (missing_.erase_numbers({value, 1}) || std::isnan(*value)) note_gap(row);
    }
  }
}

}  // namespace basisfit
